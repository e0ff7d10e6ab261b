import PQueue from 'p-queue';
import { Attempt, type AttemptPlan } from './attempt.ts';
import { TaskError } from './errors.ts';
import type { LiveTask } from './live-task.ts';
import type { Part, Task } from './task.ts';

export interface QueueLimits {
  concurrency: number;
  queued: number;
  /** Unsettled tasks stay in memory, so their size is limited as well as their number. */
  queuedBytes: number;
}

/** Decides when a task runs: by priority, then in arrival order, within the agent's limits. */
export class Scheduler {
  readonly #queue = new PQueue();
  readonly #attempts = new Map<LiveTask, Attempt>();
  readonly #plan: (task: Task) => AttemptPlan;
  #places = 0;
  #bytes = 0;

  constructor(plan: (task: Task) => AttemptPlan) {
    this.#plan = plan;
  }

  get working(): number {
    return this.#attempts.size;
  }

  get queued(): number {
    return this.#places - this.#attempts.size;
  }

  refuseWhenFull(parts: Part[], limits: QueueLimits): void {
    const tooMany = this.#places >= limits.concurrency + limits.queued;
    if (tooMany || (this.#places > 0 && this.#bytes + sizeOf(parts) > limits.queuedBytes)) {
      const limit = tooMany ? `${limits.queued} tasks` : `${limits.queuedBytes / 2 ** 20} MiB`;
      throw new TaskError('queue-full', `The agent's queue is full (${limit}). Try again later.`);
    }
  }

  /** Holds a place until the returned function is called. */
  reserve(parts: Part[]): () => void {
    const bytes = sizeOf(parts);
    let held = true;
    this.#places += 1;
    this.#bytes += bytes;
    return () => {
      if (!held) return;
      held = false;
      this.#places -= 1;
      this.#bytes -= bytes;
    };
  }

  setConcurrency(concurrency: number): void {
    if (this.#queue.concurrency !== concurrency) this.#queue.concurrency = concurrency;
  }

  /** A task that was cancelled meanwhile refuses to start, so it needs no removal from the queue. */
  enqueue(live: LiveTask, release: () => void): void {
    const work = async (): Promise<void> => {
      const attempt = new Attempt(live, this.#plan(live.latest));
      this.#attempts.set(live, attempt);
      await attempt.run();
      this.#attempts.delete(live);
      if (live.latest.state === 'submitted' && !live.abandoned) this.enqueue(live, release);
      else release();
    };
    void this.#queue.add(work, { priority: live.latest.priority });
  }

  abort(live: LiveTask, reason: Error): void {
    this.#attempts.get(live)?.abort(reason);
  }

  /** Aborts what runs and forgets what waits. */
  async halt(reason: Error): Promise<void> {
    this.#queue.pause();
    for (const attempt of this.#attempts.values()) attempt.abort(reason);
    await this.#queue.onPendingZero();
    this.#queue.clear();
    this.#queue.start();
  }
}

function sizeOf(parts: Part[]): number {
  return parts.reduce(
    (sum, part) => sum + (part.kind === 'text' ? part.text : JSON.stringify(part)).length,
    0,
  );
}
