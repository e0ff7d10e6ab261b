import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { mustSign } from '../identity/caller.ts';
import { SIGNATURE_WINDOW_SECONDS } from '../identity/signing.ts';
import { setting, type Setting } from '../storage/settings-store.ts';
import type { ServedAgent } from './served-agent.ts';

/** A timestamp may be early or late by the window, so a signature can hold for twice as long. */
const SIGNATURE_LIFE_MS = 2 * SIGNATURE_WINDOW_SECONDS * 1000;
const expiriesSchema = z.record(z.string(), z.number()).default({});

/**
 * A replayed message is harmless while its task exists. Clearing a context deletes the task,
 * so the ids of its messages are kept for as long as their signatures could still hold.
 */
export class ClearedMessages {
  readonly #agent: ServedAgent;
  readonly #name: string;
  readonly #stored: Setting<Record<string, number>>;
  #expiries = new Map<string, number>();

  constructor(agent: ServedAgent) {
    this.#agent = agent;
    this.#name = `cleared-messages:${agent.id}`;
    this.#stored = setting(agent.database, this.#name, expiriesSchema);
  }

  /** Keeps up with the contexts that are cleared through other hosts. */
  follow(): Disposable | undefined {
    return this.#agent.otherHosts?.hear(
      'settings',
      (name = this.#name) => name === this.#name && this.load(),
    );
  }

  async load(): Promise<void> {
    this.#expiries = new Map(Object.entries(await this.#stored.get()));
  }

  async remember(callerId: string, contextId: string): Promise<void> {
    if (!mustSign({ id: callerId })) return;
    const now = Date.now();
    const filter = { contextId, updatedSince: now - SIGNATURE_LIFE_MS };
    const messageIds: string[] = [];
    for await (const tasks of this.#agent.engine.pages(callerId, filter)) {
      for (const { messageId } of tasks.flatMap((task) => task.history)) messageIds.push(messageId);
    }
    this.#expiries = new Map([...this.#expiries].filter(([, expiry]) => expiry > now));
    for (const id of messageIds) this.#expiries.set(`${callerId} ${id}`, now + SIGNATURE_LIFE_MS);
    await this.#stored.set(Object.fromEntries(this.#expiries));
  }

  refuseReplay(callerId: string, messageId: string): void {
    if ((this.#expiries.get(`${callerId} ${messageId}`) ?? 0) < Date.now()) return;
    throw new SkepError(
      'replayed',
      `Message ${messageId} has already run, in a context since cleared. Use a new messageId.`,
    );
  }
}
