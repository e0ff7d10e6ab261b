import { PgBoss, fromKysely, type Db, type Job } from 'pg-boss';
import type { Committed } from '../tasks/store.ts';
import { isSettled, type Task } from '../tasks/task.ts';

/** A job whose host has not renewed it for this long goes back in the queue. */
export const LEASE_SECONDS = 15;
/** Well within the lease, so that a few missed turns do not lose it. */
export const RENEW_SECONDS = 3;
const DAY_SECONDS = 24 * 3600;
const INT_MAX = 2 ** 31 - 1;

/** The task's own limits decide how long it runs and how often, so pg-boss's are set out of the way. */
const QUEUE_OPTIONS = {
  heartbeatSeconds: LEASE_SECONDS,
  expireInSeconds: 14 * DAY_SECONDS,
  retentionSeconds: 3650 * DAY_SECONDS,
  retryLimit: 1_000_000,
  warningQueueSize: INT_MAX,
};

export type TaskJob = Job<{ key: number }>;
type Transaction = Parameters<typeof fromKysely>[0];
type Queued = Pick<Task, 'key' | 'agentId' | 'priority'>;

const queueOf = (agentId: string): string => `agent/${agentId}`;

/** A task has one job at most, so its key is that job's UUID. */
const jobIdOf = ({ key }: Queued): string =>
  `00000000-0000-0000-${key.toString(16).padStart(16, '0').replace(/^..../, '$&-')}`;

/** The pg-boss queues, one an agent. A task has a job for exactly as long as it is queued or working. */
export class Jobs implements AsyncDisposable {
  readonly #boss: PgBoss;

  constructor(url: string, onError: (error: Error) => void) {
    this.#boss = new PgBoss({
      connectionString: url,
      application_name: 'skep',
      max: 4,
      schedule: false,
      // See `reclaim`.
      supervise: false,
      monitorIntervalSeconds: RENEW_SECONDS,
    }).on('error', onError);
  }

  /** These fail at once while the server is away. */
  get connections(): Db {
    return this.#boss.getDb();
  }

  async start(): Promise<void> {
    await this.#boss.start();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#boss.stop({ graceful: false });
  }

  createQueue(agentId: string): Promise<void> {
    return this.#boss.createQueue(queueOf(agentId), QUEUE_OPTIONS);
  }

  deleteQueue(agentId: string): Promise<void> {
    return this.#boss.deleteQueue(queueOf(agentId));
  }

  /** Adds and removes the jobs that `changes` call for, in their own transaction. */
  async follow(transaction: Transaction, changes: Committed[]): Promise<void> {
    const db = fromKysely(transaction);
    for (const [agentId, own] of Map.groupBy(changes, ({ task }) => task.agentId)) {
      const ended = new Set<string>();
      const queued = new Map<number, Task>();
      for (const { task, event } of own) {
        if (event.type === 'noted') continue;
        if (isSettled(task.state) || event.type === 'requeued') ended.add(jobIdOf(task));
        if (isSettled(task.state)) queued.delete(task.key);
        if (task.state === 'submitted') queued.set(task.key, task);
      }
      if (ended.size > 0) await this.#boss.deleteJob(queueOf(agentId), [...ended], { db });
      if (queued.size > 0) await this.enqueue(transaction, agentId, [...queued.values()]);
    }
  }

  async enqueue(transaction: Transaction, agentId: string, tasks: Queued[]): Promise<void> {
    const jobs = tasks.map((task) => ({
      id: jobIdOf(task),
      data: { key: task.key },
      priority: task.priority,
      group: { id: 'all' },
    }));
    await this.#boss.insert(queueOf(agentId), jobs, { db: fromKysely(transaction) });
  }

  /** Up to `count` jobs, and no more than keep all hosts together within `concurrency`. */
  take(agentId: string, count: number, concurrency: number): Promise<TaskJob[]> {
    return this.#boss.fetch(queueOf(agentId), { batchSize: count, groupConcurrency: concurrency });
  }

  async renew(agentId: string, jobs: TaskJob[]): Promise<void> {
    if (jobs.length > 0) await this.#boss.touch(queueOf(agentId), jobs);
  }

  async remove(agentId: string, job: TaskJob): Promise<void> {
    await this.#boss.deleteJob(queueOf(agentId), job);
  }

  async giveBack(agentId: string, jobs: TaskJob[]): Promise<void> {
    if (jobs.length > 0) await this.#boss.fail(queueOf(agentId), jobs);
  }

  /** Queues the jobs whose lease has run out. After an outage every lease has, so hosts first get time to renew. */
  reclaim(): Promise<void> {
    return this.#boss.supervise();
  }
}
