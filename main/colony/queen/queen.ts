import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SkepError, codeOf, messageOf } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import { Interruption } from '../../tasks/attempt.ts';
import type { RunContext } from '../../tasks/runner.ts';
import type { Usage } from '../../tasks/task.ts';
import { BeeError, ErrorCodes } from '../errors.ts';
import type { JsonServer } from '../http.ts';
import { PRIORITIES, type Outcome } from '../wire.ts';
import { Door } from './door.ts';
import { Exchange, Unreachable, type Order } from './exchange.ts';
import type { Member, MemberStore } from './member.ts';
import { Roster } from './roster.ts';
import { Slots } from './slots.ts';

const ATTEMPTS = 4;
/** Long enough for a bee at its slowest back-off to return. */
const PATIENCE_MS = 60_000;
/** What a bee says when it cannot work just now, and how long it is then left alone. */
const PASSING_CODES: string[] = [ErrorCodes.ERR_OVERLOADED, ErrorCodes.ERR_UNAVAILABLE];
const PAUSE_MS = 1000;

export interface QueenOptions {
  host: string;
  port: number;
  token: string;
  log: Log;
  /** Without one, members last as long as the queen. */
  store?: MemberStore;
  /** How long a task waits while no bee that could take it is online. */
  patienceMs?: number;
}

/** Without `timeoutMs`, each bee's own default applies. */
export type Job = Omit<Order, 'taskId' | 'timeoutMs'> & { timeoutMs?: number };

export interface DispatchContext extends RunContext {
  onAssigned?: (beeName: string) => void;
}

/** Admits bees, and gets a job done by one of them. */
export class Queen implements AsyncDisposable {
  readonly roster: Roster;
  readonly #slots: Slots;
  readonly #exchanges = new Set<Exchange>();
  readonly #closing = new AbortController();
  #server?: JsonServer;

  static async open(options: QueenOptions): Promise<Queen> {
    const { host, port, token, log } = options;
    const queen = new Queen(options);
    try {
      await queen.roster.restore();
      queen.#server = await new Door(token, queen.roster, log).open(host, port);
      return queen;
    } catch (error) {
      await queen[Symbol.asyncDispose]();
      throw error;
    }
  }

  private constructor({ token, log, store, patienceMs = PATIENCE_MS }: QueenOptions) {
    this.roster = new Roster(token, log, store);
    this.#slots = new Slots(this.roster, patienceMs);
  }

  get port(): number {
    return this.#server?.port ?? 0;
  }

  /** How many jobs wait for a free bee. */
  get waiting(): number {
    return this.#slots.waiting;
  }

  /** Tries again where that may help. A failure names the first cause, which later ones tend to hide. */
  async dispatch(job: Job, context: DispatchContext): Promise<Outcome & { bee: string }> {
    const { emit, onAssigned } = context;
    const signal = AbortSignal.any([context.signal, this.#closing.signal]);
    const { capability } = job;
    const shunned = new Set<Member>();
    let firstFailure: SkepError | undefined;
    const say = (text: string): void => emit({ type: 'progress', text });
    for (let attempt = 1; ; attempt += 1) {
      // An id for each attempt: a stock bee counts its places, and cancels, by id.
      const id = randomUUID();
      const flight = { capability, onProgress: say, hangUp: new AbortController() };
      const member = await this.#slots
        .take({ id, flight, shunned, priority: PRIORITIES[job.priority] }, signal, () =>
          say(`Waiting for a bee that offers ${capability}.`),
        )
        .catch((error: unknown) => {
          throw codeOf(error) === 'no-bee' ? (firstFailure ?? error) : error;
        });
      const { name: bee, timeoutMs } = member.record;
      const startedAt = performance.now();
      const report = (details: { error?: string; usage?: Usage }): void => {
        const durationMs = Math.round(performance.now() - startedAt);
        emit({ type: 'step', kind: 'tool', name: `${capability} · ${bee}`, durationMs, ...details });
      };
      try {
        const order = { ...job, taskId: id, timeoutMs: job.timeoutMs ?? timeoutMs };
        const pending = this.#exchange(member, order, flight.hangUp, signal);
        onAssigned?.(bee);
        const outcome = await pending;
        const tokens = outcome.usage?.tokenUsage;
        report({ usage: tokens?.totalTokens ? tokens : undefined });
        return { ...outcome, bee };
      } catch (error) {
        signal.throwIfAborted();
        report({ error: messageOf(error) });
        const failure = new SkepError(codeOf(error) ?? ErrorCodes.ERR_UNKNOWN, `${bee}: ${messageOf(error)}`);
        if (!(error instanceof BeeError && error.retryable)) throw failure;
        firstFailure ??= failure;
        if (attempt === ATTEMPTS || !this.#mayRetry(error, member, capability, shunned)) throw firstFailure;
        if (PASSING_CODES.includes(error.code)) await sleep(PAUSE_MS, undefined, { signal });
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort(new Interruption('The task was interrupted: its queen closed. Send it again.'));
    await Promise.all([this.#server?.close(), ...[...this.#exchanges].map(({ cancelSent }) => cancelSent)]);
    for (const { hangUp } of this.#exchanges) hangUp.abort();
    this.roster[Symbol.dispose]();
  }

  /** A bee that was down or full may be tried again. One on which the task itself failed would only fail again. */
  #mayRetry(error: BeeError, member: Member, capability: string, shunned: Set<Member>): boolean {
    if (error instanceof Unreachable || PASSING_CODES.includes(error.code)) return true;
    shunned.add(member);
    return this.roster.all().some((other) => other.online && other.offers(capability) && !shunned.has(other));
  }

  async #exchange(
    member: Member,
    order: Order,
    hangUp: AbortController,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const release = (): void => this.#slots.release(member, order.taskId);
    if (signal.aborted) release();
    signal.throwIfAborted();
    const exchange = new Exchange(member, order, hangUp, signal);
    this.#exchanges.add(exchange);
    try {
      const outcome = await exchange.outcome;
      member.completed += 1;
      return outcome;
    } catch (error) {
      if (!signal.aborted) member.failed += 1;
      // Before its place is released, or the next in line would be sent to it too.
      if (error instanceof Unreachable) this.roster.demote(member, error.message);
      throw error;
    } finally {
      void exchange.ended.then(() => {
        this.#exchanges.delete(exchange);
        release();
      });
    }
  }
}
