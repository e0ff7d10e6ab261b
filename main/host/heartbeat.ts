import { messageOf } from '../base/errors.ts';
import type { Vitals } from '../storage/vitals-store.ts';
import type { Core } from './core.ts';

const RECENT_BEATS = 60;
const VITALS_MS = 60_000;

export interface Beat {
  at: number;
  /** Absent when the beat was missed. */
  latencyMs?: number;
  memoryBytes?: number;
  queued: number;
  /** Why the beat was missed. */
  miss?: string;
  /** The agent's process was started again before this beat. */
  restarted?: boolean;
}

export interface HeartbeatOptions {
  /** Also how long an answer may take. */
  intervalMs: number;
  queued: () => number;
  onBeat: (beat: Beat) => void;
  onVitals: (vitals: Vitals) => void;
}

/** Asks a running agent how it is, keeps the recent answers and sums them up each minute. */
export class Heartbeat {
  readonly recent: Beat[] = [];
  readonly #options: HeartbeatOptions;
  #unsummed: Beat[] = [];
  #finished = 0;
  #restarted = false;

  constructor(options: HeartbeatOptions) {
    this.#options = options;
  }

  /** Resolves after the first beat. Beats go on until the result is disposed. */
  async follow(probe: Core['probe']): Promise<Disposable> {
    let stopped = false;
    let timer: NodeJS.Timeout | undefined;
    const beatOnce = async (): Promise<void> => {
      const beat = await this.#ask(probe);
      if (stopped) return;
      this.#record(beat);
      timer = setTimeout(() => void beatOnce(), this.#options.intervalMs);
    };
    await beatOnce();
    return {
      [Symbol.dispose]: () => {
        stopped = true;
        clearTimeout(timer);
        this.#sumUp();
      },
    };
  }

  countFinishedTask(): void {
    this.#finished += 1;
  }

  markRestart(): void {
    this.#restarted = true;
  }

  /** The present minute so far. */
  get vitals(): Vitals | undefined {
    const beats = this.#unsummed;
    if (!beats[0]) return undefined;
    const latencies = beats.flatMap((beat) => beat.latencyMs ?? []);
    return {
      at: beats[0].at,
      latencyMs: latencies.length > 0 ? latencies.reduce((sum, each) => sum + each) / latencies.length : null,
      misses: beats.length - latencies.length,
      restarts: beats.filter((beat) => beat.restarted).length,
      finished: this.#finished,
      queued: Math.max(...beats.map((beat) => beat.queued)),
      memoryBytes: beats.findLast((beat) => beat.memoryBytes)?.memoryBytes ?? null,
    };
  }

  async #ask(probe: Core['probe']): Promise<Beat> {
    const { intervalMs, queued } = this.#options;
    const signal = AbortSignal.timeout(intervalMs);
    const began = performance.now();
    const answer = await probe(signal).then(
      ({ memoryBytes }) => ({ latencyMs: performance.now() - began, memoryBytes }),
      (error) => ({ miss: signal.aborted ? `No answer within ${intervalMs / 1000} s.` : messageOf(error) }),
    );
    return { ...answer, at: Date.now(), queued: queued() };
  }

  #record(beat: Beat): void {
    if (this.#restarted) beat.restarted = true;
    this.#restarted = false;
    const minute = ({ at }: Beat): number => Math.floor(at / VITALS_MS);
    if (this.#unsummed[0] && minute(this.#unsummed[0]) !== minute(beat)) this.#sumUp();
    this.#unsummed.push(beat);
    if (this.recent.push(beat) > RECENT_BEATS) this.recent.shift();
    this.#options.onBeat(beat);
  }

  #sumUp(): void {
    const { vitals } = this;
    this.#unsummed = [];
    this.#finished = 0;
    if (vitals) this.#options.onVitals(vitals);
  }
}
