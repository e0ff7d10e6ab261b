import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import { HandshakeError, UnauthorizedError } from '../errors.ts';
import type { JsonServer } from '../http.ts';
import { Endpoint, loadOf, type Worker } from './endpoint.ts';
import { handshake, tellQueen, type Session } from './queen-client.ts';
import { checkJoin, reachOf } from './reach.ts';

const MISSES_ALLOWED = 3;
const GOODBYE_MS = 2000;

export type BeeEvent =
  | { type: 'joined' | 'reconnected'; session: Session }
  | { type: 'disconnected'; reason: 'heartbeat_failures' | 'session_expired' | 'leave' };

export interface BeeOptions {
  worker: Worker;
  log: Log;
  queenUrl: string;
  token: string;
  reconnects: boolean;
  onEvent: (event: BeeEvent) => void;
}

/** 1, 2, 4, 8, 16 and then 30 s. The jitter spreads out the bees that lost their queen together. */
export function backOffMs(attempt: number): number {
  return Math.min(1000 * 2 ** attempt, 30_000) * (1 + Math.random() / 5);
}

/** One stay in a colony: from opening the port, through any number of outages, to closing it. */
export class Bee {
  /** Set while the queen counts this bee as a member. */
  session?: Session;
  /** Why the last join or heartbeat failed, until one succeeds. */
  problem?: string;
  readonly #options: BeeOptions;
  readonly #endpoint: Endpoint;
  readonly #intervalMs: number;
  readonly #ending = new AbortController();
  readonly #unreported = new Map<string, string>();
  #server?: JsonServer;
  #healthServer?: JsonServer;
  #joining: Promise<unknown> = Promise.resolve();
  #announced: string[] = [];

  constructor(options: BeeOptions) {
    const spec = options.worker.spec();
    checkJoin(options.queenUrl, spec, process.env.NODE_ENV === 'production');
    this.#intervalMs = spec.heartbeat.interval * 1000;
    this.#options = options;
    this.#endpoint = new Endpoint(options.worker, options.log, () => this.session?.agentId);
  }

  /** Rejects if the first try fails. From then on the bee keeps itself a member. */
  async join(): Promise<Session> {
    const session = await this.#enter();
    void this.#stay(session);
    this.#options.onEvent({ type: 'joined', session });
    return session;
  }

  /** For a bee that nobody waits for: it tries until the queen is there. */
  keepJoining(): void {
    this.join().catch(() => this.#stay(undefined));
  }

  /** Of the lines that arrive while one is being sent, only the last follows. */
  async reportProgress(taskId: string, text: string): Promise<void> {
    const isSending = this.#unreported.has(taskId);
    this.#unreported.set(taskId, text);
    if (isSending) return;
    for (let sent; this.session?.hearsProgress && sent !== this.#unreported.get(taskId);) {
      sent = this.#unreported.get(taskId);
      await this.#tell('progress', this.session, { task_id: taskId, text: sent }).catch(() => undefined);
    }
    this.#unreported.delete(taskId);
  }

  /** Tells the queen, then waits for the open tasks if `drain` is set, and closes. */
  async leave({ drain }: { drain: boolean }): Promise<void> {
    const { queenUrl, log, onEvent } = this.#options;
    const { session } = this;
    this.#ending.abort();
    this.session = undefined;
    if (session) {
      const goodbye = { session_token: session.sessionToken };
      await tellQueen(queenUrl, 'leave', goodbye, AbortSignal.timeout(GOODBYE_MS)).catch((error) =>
        log.warn(`Left without telling the queen. ${messageOf(error)}`),
      );
    }
    if (drain) await this.#endpoint.drain();
    await this.close();
    if (session) onEvent({ type: 'disconnected', reason: 'leave' });
  }

  /** Fails the open tasks, so that the queen can give them to another bee. */
  async close(): Promise<void> {
    this.#ending.abort();
    this.session = undefined;
    this.#endpoint.abandon();
    await this.#joining.catch(() => undefined);
    await Promise.all([this.#server?.close(), this.#healthServer?.close()]);
  }

  async #enter(): Promise<Session> {
    const { log, queenUrl } = this.#options;
    const joining = this.#openAndGreet();
    this.#joining = joining;
    try {
      const session = await joining;
      this.#ending.signal.throwIfAborted();
      this.session = session;
      this.problem = undefined;
      log.info(`Joined the colony at ${queenUrl} as ${session.agentId}.`);
      return session;
    } catch (error) {
      if (this.#ending.signal.aborted) throw new HandshakeError('The bee was closed while it joined.');
      this.#note(error);
      throw error;
    }
  }

  async #openAndGreet(): Promise<Session> {
    const { worker, queenUrl, token } = this.#options;
    const { signal } = this.#ending;
    signal.throwIfAborted();
    const spec = worker.spec();
    const { health_check: health } = spec.runtime;
    const reach = await reachOf(queenUrl, spec, signal);
    this.#server ??= await this.#endpoint.serveTasks(reach.host, reach.port);
    if (health.enabled) this.#healthServer ??= await this.#endpoint.serveHealth(reach.host, health.port);
    this.#announced = spec.capabilities;
    const runtime = { ...spec.runtime, endpoint: reach.advertise(this.#server.port) };
    return handshake(queenUrl, token, { ...spec, runtime }, signal);
  }

  /** Never rejects: it ends when the bee does. */
  async #stay(first: Session | undefined): Promise<void> {
    const { onEvent, reconnects } = this.#options;
    const { signal } = this.#ending;
    let session = first;
    for (let attempt = 0; !signal.aborted; attempt += 1) {
      if (session) {
        const joinedAt = performance.now();
        const reason = await this.#beatUntilLost(session);
        if (signal.aborted) return;
        this.session = undefined;
        onEvent({ type: 'disconnected', reason });
        if (!reconnects) return this.close();
        // A queen that admits a bee only to drop it at once is asked less and less often.
        if (performance.now() - joinedAt >= this.#intervalMs) attempt = 0;
      }
      session = await sleep(backOffMs(attempt), undefined, { signal })
        .then(() => this.#enter())
        .catch(() => undefined);
      if (session) onEvent({ type: 'reconnected', session });
    }
  }

  async #beatUntilLost(session: Session): Promise<'heartbeat_failures' | 'session_expired'> {
    const { signal } = this.#ending;
    for (let misses = 0; !signal.aborted;) {
      const next = sleep(this.#intervalMs, undefined, { signal }).catch(() => undefined);
      try {
        await this.#beat(session);
        misses = 0;
        this.problem = undefined;
      } catch (error) {
        if (!signal.aborted) this.#note(error);
        if (error instanceof UnauthorizedError) return 'session_expired';
        if (++misses >= MISSES_ALLOWED) break;
      }
      await next;
    }
    return 'heartbeat_failures';
  }

  async #beat(session: Session): Promise<void> {
    const { worker } = this.#options;
    const figures = loadOf(worker);
    await this.#tell('heartbeat', session, {
      status: figures.active_tasks > 0 ? 'busy' : 'idle',
      ...figures,
    });
    const { capabilities } = worker.spec();
    if (isDeepStrictEqual(capabilities, this.#announced)) return;
    await this.#tell('update', session, { patch: { capabilities } });
    this.#announced = capabilities;
  }

  #tell(verb: string, { sessionToken }: Session, fields: object): Promise<unknown> {
    return tellQueen(
      this.#options.queenUrl,
      verb,
      { session_token: sessionToken, ...fields },
      this.#ending.signal,
    );
  }

  /** An outage is logged once, however long it lasts. */
  #note(error: unknown): void {
    if (this.problem !== messageOf(error)) this.#options.log.warn(messageOf(error));
    this.problem = messageOf(error);
  }
}
