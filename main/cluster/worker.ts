import { coalesce } from '../base/coalesce.ts';
import { Listeners } from '../base/listeners.ts';
import type { SharedTaskStore } from '../storage/shared-task-store.ts';
import { Attempt, failureOf } from '../tasks/attempt.ts';
import { overtaken, taskCanceled } from '../tasks/errors.ts';
import type { LiveTask } from '../tasks/live-task.ts';
import { hostEnded, type Workload } from '../tasks/scheduler.ts';
import { isSettled, type Task } from '../tasks/task.ts';
import type { Jobs, TaskJob } from './jobs.ts';
import type { TaskWatch } from './task-watch.ts';

export interface WorkerTools {
  store: SharedTaskStore;
  jobs: Jobs;
  watch: TaskWatch;
  /** How many of one agent's tasks this host runs at once. */
  slots: number;
  report: (error: unknown) => void;
}

/**
 * Runs this host's share of one agent's jobs. It fetches for all its free slots in one query; pg-boss's own
 * workers would each poll for one job, and sleep between two.
 */
export class Worker {
  readonly #tools: WorkerTools;
  readonly #workload: Workload;
  /** A job that is dropped from here before its task settles comes back when its lease ends. */
  readonly #held = new Map<TaskJob, Attempt | undefined>();
  readonly #released = new Listeners<[]>();
  #taking = false;

  /** Call it whenever there may be a new job, or a free slot. */
  readonly fill = coalesce(() => this.#take().catch(this.#tools.report));

  constructor(tools: WorkerTools, workload: Workload) {
    this.#tools = tools;
    this.#workload = workload;
  }

  start(): void {
    this.#taking = true;
    void this.fill();
  }

  /** Takes no more jobs, and resolves once those that it has are over. With `interruption`, they end at once. */
  async finish(interruption?: Error): Promise<void> {
    this.#taking = false;
    if (interruption) for (const attempt of this.#held.values()) attempt?.abort(interruption);
    await this.fill();
    while (this.#held.size > 0) await this.#released.next();
  }

  abort(key: number, reason: Error): void {
    for (const [job, attempt] of this.#held) if (job.data.key === key) attempt?.abort(reason);
  }

  renew(): Promise<void> {
    return this.#tools.jobs.renew(this.#workload.agentId, [...this.#held.keys()]);
  }

  async #take(): Promise<void> {
    const { jobs, store, slots, report } = this.#tools;
    const { agentId, limits } = this.#workload;
    const { concurrency } = limits();
    const free = Math.min(slots, concurrency) - this.#held.size;
    if (!this.#taking || free <= 0) return;
    const taken = await jobs.take(agentId, free, concurrency);
    if (taken.length === 0) return;
    const loaded = await store.withKeys(taken.map(({ data }) => data.key));
    const tasks = new Map(loaded.map((task) => [task.key, task]));
    if (!this.#taking) return jobs.giveBack(agentId, taken);
    for (const job of taken.sort((one, other) => one.data.key - other.data.key)) {
      this.#held.set(job, undefined);
      void this.#handle(job, tasks.get(job.data.key))
        .catch(report)
        .finally(() => {
          this.#held.delete(job);
          this.#released.notify();
          void this.fill();
        });
    }
  }

  async #handle(job: TaskJob, task: Task | undefined): Promise<void> {
    const { agentId, open, limits } = this.#workload;
    if (!task || isSettled(task.state)) return this.#tools.jobs.remove(agentId, job);
    const live = open(task);
    // A working task's job is in the queue only when its host has stopped renewing it.
    if (task.state === 'working') void live.record(failureOf(task, hostEnded(), limits().retries));
    else await this.#run(job, live);
    await live.flushed();
  }

  async #run(job: TaskJob, live: LiveTask): Promise<void> {
    const { key, id, sequence } = live.latest;
    const attempt = new Attempt(live, this.#workload.plan(live.latest));
    this.#held.set(job, attempt);
    const following = this.#tools.watch.follow(key, (mark) => {
      if (!mark || mark.state === 'canceled') attempt.abort(taskCanceled());
      else if (mark.sequence > sequence && isSettled(mark.state)) attempt.abort(overtaken(id));
    });
    const stopListening = live.changed.add(() => live.abandoned && attempt.abort(live.abandoned));
    await attempt.run();
    stopListening();
    following[Symbol.dispose]();
  }
}
