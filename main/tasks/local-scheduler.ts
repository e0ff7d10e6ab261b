import PQueue from 'p-queue';
import { TransientMap } from '../base/transient-map.ts';
import { Attempt, failureOf } from './attempt.ts';
import { agentStopped, taskNotFound } from './errors.ts';
import type { LiveTask } from './live-task.ts';
import { EVENTS_PER_READ, hostEnded, queueFull, stoppedMidway } from './scheduler.ts';
import type { Load, Place, Scheduler, Workload } from './scheduler.ts';
import { isSettled, referenceOf } from './task.ts';
import type { Message, Task, TaskEvent, TaskIdentity } from './task.ts';

const VALUE_BYTES = 16;

/** For a store that only this process uses: every unsettled task is in memory, and runs here. */
export class LocalScheduler implements Scheduler {
  readonly #workload: Workload;
  readonly #queue = new PQueue();
  readonly #live = new TransientMap<string, { live: LiveTask; release: () => void }>();
  readonly #attempts = new TransientMap<number, Attempt>();
  #places = 0;
  #bytes = 0;
  #running = false;

  constructor(workload: Workload) {
    this.#workload = workload;
  }

  get load(): Load {
    return { working: this.#attempts.size, queued: this.#places - this.#attempts.size };
  }

  async recover(): Promise<void> {
    const { agentId, store, limits, open } = this.#workload;
    const crash = hostEnded();
    const { retries } = limits();
    const tasks = await store.unsettled(agentId);
    await Promise.all(tasks.flatMap((task) => open(task).record(failureOf(task, crash, retries)) ?? []));
  }

  async start(): Promise<void> {
    if (this.#running) return;
    const { agentId, store, open } = this.#workload;
    for (const task of await store.unsettled(agentId)) {
      this.#schedule(open(task), this.#hold(sizeOf(task.history)));
    }
    this.#running = true;
  }

  async stop(): Promise<void> {
    this.#running = false;
    this.#queue.pause();
    for (const attempt of this.#attempts.values()) attempt.abort(stoppedMidway());
    await this.#queue.onPendingZero();
    this.#queue.clear();
    this.#queue.start();
    for (const { live } of this.#live.values()) {
      await live.flushed();
      this.onSettled(live.latest);
      live.abandon(agentStopped());
    }
  }

  reserve(message: Message): Place {
    if (!this.#running) throw agentStopped();
    const { concurrency, queued, queuedBytes } = this.#workload.limits();
    const bytes = sizeOf(message);
    if (this.#places >= concurrency + queued) throw queueFull(`${queued} tasks`);
    if (this.#places > 0 && this.#bytes + bytes > queuedBytes)
      throw queueFull(`${queuedBytes / 2 ** 20} MiB`);
    const release = this.#hold(bytes);
    let filled: LiveTask | undefined;
    return {
      fill: (live) => {
        filled = live;
        // Admission may have been paid for, so a task that a stop overtook is kept for the next start.
        if (this.#running) this.#schedule(live, release);
        else release();
      },
      finish: (committed) => {
        if (committed) return;
        release();
        if (filled) this.onSettled(filled.latest);
      },
    };
  }

  liveOf({ callerId, id }: Pick<Task, 'callerId' | 'id'>): LiveTask | undefined {
    return this.#live.get(referenceOf(callerId, id))?.live;
  }

  onSettled({ callerId, id }: Task): void {
    const reference = referenceOf(callerId, id);
    this.#live.get(reference)?.release();
    this.#live.delete(reference);
  }

  abort({ key }: Task, reason: Error): void {
    this.#attempts.get(key)?.abort(reason);
  }

  async settled(task: TaskIdentity, signal?: AbortSignal): Promise<Task> {
    const live = this.liveOf(task);
    if (!live) {
      const stored = await this.#workload.store.find(task, task.id);
      if (!stored) throw taskNotFound(task.id);
      if (isSettled(stored.state)) return stored;
      // It became live during the read, or else a stop has kept it for the next start.
      if (!this.liveOf(task)) throw agentStopped();
      return this.settled(task, signal);
    }
    while (!isSettled(live.committed.state) || live.committed !== live.latest) {
      if (live.abandoned) throw live.abandoned;
      await live.changed.next(signal);
    }
    return live.committed;
  }

  async eventsAfter(task: TaskIdentity, sequence: number, signal?: AbortSignal): Promise<TaskEvent[]> {
    const live = this.liveOf(task);
    while (live && live.committed.sequence <= sequence) {
      if (live.abandoned) throw live.abandoned;
      await live.changed.next(signal);
    }
    const events = await this.#workload.store.eventsAfter(task.key, sequence, EVENTS_PER_READ);
    if (events.length === 0) throw this.#running ? taskNotFound(task.id) : agentStopped();
    return events;
  }

  /** Holds a place until the returned function is called. */
  #hold(bytes: number): () => void {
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

  #schedule(live: LiveTask, release: () => void): void {
    this.#followLimit();
    this.#live.set(referenceOf(live.latest.callerId, live.latest.id), { live, release });
    this.#enqueue(live, release);
  }

  /** The owner may change the limit at any time, and a backlog must not wait for a new message to feel it. */
  #followLimit(): void {
    const { concurrency } = this.#workload.limits();
    if (this.#queue.concurrency !== concurrency) this.#queue.concurrency = concurrency;
  }

  /** A task that was cancelled meanwhile refuses to start, so it needs no removal from the queue. */
  #enqueue(live: LiveTask, release: () => void): void {
    const { key, priority } = live.latest;
    const work = async (): Promise<void> => {
      const attempt = new Attempt(live, this.#workload.plan(live.latest));
      this.#attempts.set(key, attempt);
      await attempt.run();
      if (this.#attempts.get(key) === attempt) this.#attempts.delete(key);
      if (live.latest.state === 'submitted' && !live.abandoned) this.#enqueue(live, release);
      else release();
      this.#followLimit();
    };
    void this.#queue.add(work, { priority });
  }
}

/** About how much memory a JSON value holds, found without writing it out. */
function sizeOf(value: unknown): number {
  if (typeof value === 'string') return VALUE_BYTES + value.length;
  let size = VALUE_BYTES;
  if (typeof value !== 'object' || value === null) return size;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
  else for (const [key, field] of Object.entries(value)) size += key.length + sizeOf(field);
  return size;
}
