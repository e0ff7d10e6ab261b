import { setTimeout as sleep } from 'node:timers/promises';
import { askHealth } from '../base/health-check.ts';
import type { TaskEngine } from '../tasks/engine.ts';
import type { GrpcClient } from './grpc.ts';

const READY_POLL_MS = 100;
const WEDGED_AFTER_MISSES = 3;

/** The query marks the supervisor's own requests, so that they can be kept out of the agent's log. */
export const PROBE_PATH = '/health?skep-probe';

/** Registration succeeds even when the port could not be bound, so only this shows that the core is ready. */
export async function answersAs(url: string, did: string, signal: AbortSignal): Promise<void> {
  for (;;) {
    try {
      return await askHealth(url, did, signal, PROBE_PATH);
    } catch {
      await sleep(READY_POLL_MS, undefined, { signal });
    }
  }
}

export interface LivenessOptions {
  core: GrpcClient<'BinduService'>;
  agentId: string;
  url: string;
  did: string;
  engine: TaskEngine;
  onWedged: (reason: string) => void;
}

/** Tells a busy core from a wedged one. Its HTTP side stands still for as long as a callback takes. */
export class Liveness {
  readonly #options: LivenessOptions;
  #misses = 0;

  constructor(options: LivenessOptions) {
    this.#options = options;
  }

  async probe(signal: AbortSignal): Promise<void> {
    try {
      await this.#heartbeat(signal);
      await this.#askWhileIdle(signal);
      this.#misses = 0;
    } catch (error) {
      if (++this.#misses >= WEDGED_AFTER_MISSES) {
        this.#options.onWedged(`The Python core missed ${this.#misses} heartbeats in a row.`);
      }
      throw error;
    }
  }

  async #heartbeat(signal: AbortSignal): Promise<void> {
    const { core, agentId } = this.#options;
    const { acknowledged } = await core.Heartbeat({ agentId, timestamp: Date.now() }, { signal });
    if (!acknowledged) throw new Error('The Python core no longer knows this agent.');
  }

  async #askWhileIdle(signal: AbortSignal): Promise<void> {
    const { engine, url, did } = this.#options;
    if (engine.load.working + engine.load.queued > 0) return;
    const busy = new AbortController();
    const stopListening = engine.events.add(() => busy.abort());
    try {
      await askHealth(url, did, AbortSignal.any([signal, busy.signal]), PROBE_PATH);
    } catch (error) {
      if (!busy.signal.aborted) throw error;
    } finally {
      stopListening();
    }
  }
}
