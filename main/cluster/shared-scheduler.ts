import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { coalesce } from '../base/coalesce.ts';
import { codeOf } from '../base/errors.ts';
import { Listeners } from '../base/listeners.ts';
import type { TaskMark } from '../storage/shared-task-store.ts';
import { TaskError, agentStopped, taskNotFound } from '../tasks/errors.ts';
import { EVENTS_PER_READ, queueFull, stoppedMidway } from '../tasks/scheduler.ts';
import type { Load, Place, Scheduler, Workload } from '../tasks/scheduler.ts';
import { isSettled, type Task, type TaskEvent, type TaskIdentity } from '../tasks/task.ts';
import { Worker, type WorkerTools } from './worker.ts';

/** The load is counted no more often than this, unless the queue is nearly full. */
const RECOUNT_MS = 250;

/** A stream stops waiting for a moment at each event, so a drain ends only after this long with no waiter. */
const QUIET_MS = 250;

export function hostDraining(): TaskError {
  return new TaskError('agent-stopped', 'This host is shutting down. Send the message again.');
}

/** For a store that hosts share: a task waits in the database, and runs on whichever host takes its job. */
export class SharedScheduler implements Scheduler {
  /** Of all hosts together, as last counted. */
  load: Load = { working: 0, queued: 0 };
  readonly worker: Worker;
  readonly #tools: WorkerTools;
  readonly #workload: Workload;
  readonly #running: Set<SharedScheduler>;
  readonly #requestEnded = new Listeners<[]>();
  #stopping = new AbortController();
  #draining = false;
  #admitting = 0;
  #waiting = 0;
  /** Tasks that this host has added and `load` may not include. */
  #uncounted = 0;

  readonly #count = coalesce(async () => {
    const counted = this.#uncounted;
    this.load = await this.#tools.store.loadOf(this.#workload.agentId);
    this.#uncounted -= counted;
  });

  readonly #countSoon = coalesce(async () => {
    if (this.#running.has(this)) await this.#count().catch(this.#tools.report);
    await sleep(RECOUNT_MS, undefined, { ref: false });
  });

  /** It is in `running` from its start to its stop. */
  constructor(tools: WorkerTools, workload: Workload, running: Set<SharedScheduler>) {
    this.#tools = tools;
    this.#workload = workload;
    this.#running = running;
    this.worker = new Worker(tools, workload);
    this.#stopping.abort(agentStopped());
  }

  get agentId(): string {
    return this.#workload.agentId;
  }

  /** Other hosts may be at work, so a crashed one's tasks are settled only as their leases end. */
  recover(): Promise<void> {
    return this.#tools.jobs.createQueue(this.agentId);
  }

  async start(): Promise<void> {
    if (this.#running.has(this)) return;
    await this.#count();
    this.#stopping = new AbortController();
    setMaxListeners(0, this.#stopping.signal);
    this.#running.add(this);
    this.worker.start();
  }

  /** Refuses new messages, and resolves once this host has no task to run and no caller to answer. */
  async drain(): Promise<void> {
    this.#draining = true;
    await this.worker.finish();
    const busy = (): boolean => this.#admitting + this.#waiting > 0;
    do {
      while (busy()) await this.#requestEnded.next();
      await sleep(QUIET_MS);
    } while (busy());
  }

  async stop(): Promise<void> {
    if (!this.#running.has(this)) return;
    await this.worker.finish(stoppedMidway());
    this.#running.delete(this);
    // Those who wait for an interrupted task hear how it ended.
    await this.#tools.watch.recheck();
    this.#stopping.abort(agentStopped());
  }

  onQueueChange(): void {
    void this.worker.fill();
    void this.#countSoon();
  }

  async reserve(): Promise<Place> {
    const { concurrency, queued } = this.#workload.limits();
    const limit = concurrency + queued;
    if (this.#places() * 2 >= limit) await this.#count();
    this.#stopping.signal.throwIfAborted();
    if (this.#draining) throw hostDraining();
    if (this.#places() >= limit) throw queueFull(`${queued} tasks`);
    this.#admitting += 1;
    return {
      // The store adds the job, in the task's own transaction.
      fill: () => undefined,
      finish: (committed) => {
        this.#admitting -= 1;
        if (committed) this.#uncounted += 1;
        this.#requestEnded.notify();
      },
    };
  }

  /** The store puts racing changes in order, so a task needs no single writer. */
  liveOf(): undefined {
    return undefined;
  }

  abort({ key }: Task, reason: Error): void {
    this.worker.abort(key, reason);
  }

  settled(task: TaskIdentity, signal?: AbortSignal): Promise<Task> {
    const read = async (): Promise<Task | undefined> => {
      const [stored] = await this.#tools.store.withKeys([task.key]);
      if (!stored) throw taskNotFound(task.id);
      return isSettled(stored.state) ? stored : undefined;
    };
    return this.#await(task.key, ({ state }) => isSettled(state), read, signal);
  }

  eventsAfter(task: TaskIdentity, sequence: number, signal?: AbortSignal): Promise<TaskEvent[]> {
    const read = async (): Promise<TaskEvent[] | undefined> => {
      const events = await this.#tools.store.eventsAfter(task.key, sequence, EVENTS_PER_READ);
      if (events.length > 0) return events;
      if (this.#stopping.signal.aborted) return undefined;
      throw taskNotFound(task.id);
    };
    return this.#await(task.key, (mark) => mark.sequence > sequence, read, signal);
  }

  /** Reads once the task is `ready`. A caller goes on waiting while the database is away. */
  async #await<Result>(
    key: number,
    ready: (mark: TaskMark) => boolean,
    read: () => Promise<Result | undefined>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const stopping = this.#stopping.signal;
    const either = signal ? AbortSignal.any([signal, stopping]) : stopping;
    this.#waiting += 1;
    try {
      for (;;) {
        await this.#tools.watch.until(key, ready, either).catch(() => signal?.throwIfAborted());
        const result = await read().catch((error) => {
          if (codeOf(error) !== 'storage-failed') throw error;
        });
        if (result) return result;
        stopping.throwIfAborted();
      }
    } finally {
      this.#waiting -= 1;
      this.#requestEnded.notify();
    }
  }

  #places(): number {
    return this.load.working + this.load.queued + this.#uncounted + this.#admitting;
  }
}
