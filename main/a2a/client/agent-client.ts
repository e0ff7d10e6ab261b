import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { SkepError, messageOf } from '../../base/errors.ts';
import type { Metadata, Part } from '../../tasks/task.ts';
import { verifyResult, type Verdict } from '../result-signature.ts';
import type { WireEvent, WireMessage, WireTask } from '../wire.ts';
import { binduTransport } from './bindu-transport.ts';
import { Line, type Exchange, type ExchangeOptions, type SignedRequest, type LineOptions } from './line.ts';
import { readProfile, type AgentProfile } from './profile.ts';
import { fold, hasSettled } from './replies.ts';
import type { Transport } from './transport.ts';

const POLL = { firstMs: 25, longestMs: 1000 };

export interface Outgoing {
  parts: Part[];
  /** Continues a task that waits for input. */
  taskId?: string;
  contextId?: string;
  referenceTaskIds?: string[];
  /** Made up, unless given. Sending the same one again runs nothing twice. */
  messageId?: string;
  metadata?: Metadata;
}

export interface ClientOptions extends LineOptions {
  /** The key that this agent had at first contact. */
  pinnedKey?: string;
}

/** Reads the card at `address`, and returns a client that speaks that agent's dialect. */
export async function connectAgent(address: string, options: ClientOptions = {}): Promise<AgentClient> {
  const profile = await readProfile(address, options.fetch);
  if (options.pinnedKey !== undefined && profile.publicKey !== options.pinnedKey) {
    throw new SkepError(
      'key-changed',
      `${address} no longer has the key that it had at first contact, so it may be another agent. If its owner changed the key, forget the old one in the panel or with "skep remotes remove".`,
    );
  }
  const line = new Line(profile, options);
  const transport =
    profile.dialect === 'bindu'
      ? binduTransport(profile, line)
      : await (await import('./standard-transport.ts')).standardTransport(profile, line);
  return new AgentClient(profile, line, transport);
}

function messageFrom({ messageId = randomUUID(), ...rest }: Outgoing): WireMessage {
  return { kind: 'message', role: 'user', messageId, ...rest };
}

/** Calls one agent. Whatever its dialect, tasks come back in A2A 0.3's form. */
export class AgentClient {
  readonly profile: AgentProfile;
  readonly #line: Line;
  readonly #transport: Transport;

  constructor(profile: AgentProfile, line: Line, transport: Transport) {
    this.profile = profile;
    this.#line = line;
    this.#transport = transport;
  }

  /** Returns as soon as the agent has taken the message. */
  send(outgoing: Outgoing, signal?: AbortSignal): Promise<WireTask> {
    return this.#task(this.#transport.send(messageFrom(outgoing), signal), signal);
  }

  /** Sends, and waits until the task has ended or needs input. */
  async ask(outgoing: Outgoing, signal?: AbortSignal): Promise<WireTask> {
    let task = await this.send(outgoing, signal);
    for await (const latest of this.follow(task, signal)) task = latest;
    return task;
  }

  /** Sends, and yields the task each time that it changes, with the result so far. */
  async *stream(outgoing: Outgoing, signal?: AbortSignal): AsyncGenerator<WireTask> {
    const events = this.#transport.streams?.send(messageFrom(outgoing), signal);
    yield* events
      ? this.#track(undefined, events, signal)
      : this.follow(await this.send(outgoing, signal), signal);
  }

  /** Yields `task`, and then each change until it has ended or needs input. */
  async *follow(task: WireTask, signal?: AbortSignal): AsyncGenerator<WireTask> {
    yield task;
    if (!hasSettled(task))
      yield* this.#track(task, this.#transport.streams?.subscribe(task.id, signal) ?? [], signal);
  }

  get(taskId: string, signal?: AbortSignal): Promise<WireTask> {
    return this.#task(this.#transport.get(taskId, signal), signal);
  }

  cancel(taskId: string): Promise<WireTask> {
    return this.#task(this.#transport.cancel(taskId));
  }

  /** Checks the result against the key in the agent's DID document. A signature with no key to check it fails. */
  verify(task: WireTask): Verdict {
    const { did = '', publicKey, signsWholeResults } = this.profile;
    return verifyResult(
      { did, publicKeys: publicKey ? [publicKey] : [], textOnly: !signsWholeResults },
      task,
    );
  }

  /** Signs a JSON-RPC body without sending it. */
  prepare(body: string, headers?: Record<string, string>): Promise<SignedRequest> {
    return this.#line.prepare(body, headers);
  }

  /** Signs and posts a JSON-RPC body exactly as it is written. */
  exchange(body: string, options?: ExchangeOptions): Promise<Exchange> {
    return this.#line.exchange(body, options);
  }

  /** A stream shows the way, and may break off. The stored task, polled if need be, has the last word. */
  async *#track(
    known: WireTask | undefined,
    events: AsyncIterable<WireEvent> | WireEvent[],
    signal?: AbortSignal,
  ): AsyncGenerator<WireTask> {
    let task = known;
    try {
      for await (const event of events) {
        task = fold(task, event);
        // A whole completed task needs no second look, and one made from a bare message cannot have it.
        const isWhole = event.kind === 'task' && event.status.state === 'completed';
        if (hasSettled(task) && !isWhole) break;
        yield task;
        if (isWhole) return;
      }
    } catch (error) {
      if (!task) throw this.#explain(error, signal);
    }
    if (!task)
      throw new SkepError('bad-reply', `${this.profile.name} closed the stream without a reply. Try again.`);
    for (let waitMs = POLL.firstMs; ; waitMs = Math.min(waitMs * 1.5, POLL.longestMs)) {
      const latest: WireTask = await this.get(task.id, signal);
      if (hasSettled(latest) || !isDeepStrictEqual(latest.status, task.status)) yield latest;
      if (hasSettled(latest)) return;
      task = latest;
      await sleep(waitMs, undefined, { signal });
    }
  }

  async #task(reply: Promise<WireEvent>, signal?: AbortSignal): Promise<WireTask> {
    try {
      return fold(undefined, await reply);
    } catch (error) {
      throw this.#explain(error, signal);
    }
  }

  #explain(error: unknown, signal?: AbortSignal): unknown {
    if (error instanceof SkepError || signal?.aborted) return error;
    const reason = messageOf(error).replace(/\s+/g, ' ').slice(0, 500);
    return new SkepError('agent-error', `${this.profile.name} answered: ${reason}`, { cause: error });
  }
}
