import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../base/errors.ts';

/** One life of a supervised thing, from the moment it is ready. */
export interface Life {
  /** Resolves with the cause, as a sentence, when it crashes or is found wedged. */
  ended: Promise<string>;
  /** Releases all that it holds. It is called after `ended` too. */
  stop(): Promise<unknown>;
}

export type SupervisorState =
  | { status: 'running'; restarts: number }
  | { status: 'restarting'; restarts: number; reason: string; delayMs: number }
  /** It crashed too often in a row, and nothing more is tried. */
  | { status: 'crashed'; restarts: number; reason: string };

interface RestartPolicy {
  firstDelayMs: number;
  maxDelayMs: number;
  /** This many crashes in a row are a crash loop. */
  maxCrashes: number;
  /** A life this long ends a row of crashes. */
  stableMs: number;
}

const DEFAULT_POLICY: RestartPolicy = {
  firstDelayMs: 250,
  maxDelayMs: 30_000,
  maxCrashes: 5,
  stableMs: 60_000,
};

export interface SupervisorOptions<Living extends Life> {
  /** Resolves once the thing is ready. When it throws, or the signal fires, it leaves nothing running. */
  start: (signal: AbortSignal) => Promise<Living>;
  onState?: (state: SupervisorState) => void;
  policy?: Partial<RestartPolicy>;
  /** Stops it, even during the first start. */
  signal?: AbortSignal;
}

export interface Supervisor<Living extends Life> {
  /** The present life, while there is one. */
  current(): Living | undefined;
  state(): SupervisorState;
  stop(): Promise<void>;
}

/** Starts a thing and keeps it alive. A failure of the first start is thrown, as someone is waiting for it. */
export async function supervise<Living extends Life>({
  start,
  onState,
  policy,
  signal: given,
}: SupervisorOptions<Living>): Promise<Supervisor<Living>> {
  const { firstDelayMs, maxDelayMs, maxCrashes, stableMs } = { ...DEFAULT_POLICY, ...policy };
  const stopping = new AbortController();
  const { signal } = stopping;
  given?.throwIfAborted();
  given?.addEventListener('abort', () => stopping.abort(), { signal });
  const stopped = new Promise<string>((resolve) =>
    signal.addEventListener('abort', () => resolve('Stopped.')),
  );
  let current: Living | undefined;
  let state: SupervisorState;
  let restarts = 0;
  let crashes = 0;

  function enter(next: SupervisorState): void {
    state = next;
    if (!signal.aborted) onState?.(next);
  }

  async function live(life: Living): Promise<string> {
    const bornAt = performance.now();
    current = life;
    enter({ status: 'running', restarts });
    const reason = await Promise.race([life.ended, stopped]).catch(messageOf);
    current = undefined;
    if (performance.now() - bornAt >= stableMs) crashes = 0;
    await life.stop();
    return reason;
  }

  async function keepAlive(first: Living): Promise<void> {
    let reason = await live(first).catch(messageOf);
    while (!signal.aborted) {
      if (++crashes >= maxCrashes) return enter({ status: 'crashed', restarts, reason });
      const delayMs = Math.min(firstDelayMs * 2 ** (crashes - 1), maxDelayMs);
      enter({ status: 'restarting', restarts: ++restarts, reason, delayMs });
      reason = await sleep(delayMs, signal, { signal }).then(start).then(live).catch(messageOf);
    }
  }

  const finished = keepAlive(await start(signal));
  return {
    current: () => current,
    state: () => state,
    stop() {
      stopping.abort();
      return finished;
    },
  };
}
