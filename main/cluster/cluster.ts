import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { coalesce } from '../base/coalesce.ts';
import { KeyedLock, type Lock } from '../base/keyed-lock.ts';
import { Listeners } from '../base/listeners.ts';
import type { Duty, OtherHosts, Topic } from '../base/other-hosts.ts';
import { migrate, refuseNewerSchema } from '../storage/migrate.ts';
import { Postgres, unavailable, unusable } from '../storage/postgres.ts';
import { SharedTaskStore } from '../storage/shared-task-store.ts';
import type { Scheduler, Workload } from '../tasks/scheduler.ts';
import { Jobs, LEASE_SECONDS, RENEW_SECONDS } from './jobs.ts';
import { Duties, exclusively } from './locks.ts';
import { Notices, announceTasks } from './notices.ts';
import { SharedScheduler, hostDraining } from './shared-scheduler.ts';
import { TaskWatch } from './task-watch.ts';

const PING_TIMEOUT_MS = 3_000;

export interface ClusterOptions {
  url: string;
  /** How many tasks of each agent this host runs at once. With none, only the agent's own limit holds. */
  slots?: number;
}

/** This host's part in the set of hosts that share one PostgreSQL database. They know of each other only through it. */
export class Cluster implements OtherHosts, AsyncDisposable {
  readonly postgres: Postgres;
  readonly jobs: Jobs;
  readonly taskStore: SharedTaskStore;
  readonly notices = new Notices();
  /** Failures of background work, which is tried again by itself. */
  readonly problems = new Listeners<[error: unknown]>();
  readonly #hostId = randomUUID();
  readonly #resources = new AsyncDisposableStack();
  /** Only the first in line on this host holds a connection while it waits. */
  readonly #turns = new KeyedLock();
  readonly #running = new Set<SharedScheduler>();
  readonly #report = (error: unknown): void => this.problems.notify(error);
  readonly #watch: TaskWatch;
  readonly #duties: Duties;
  readonly #slots: number;
  #draining = false;
  /** Since when the server has answered without a break. */
  #steadySince = performance.now();

  readonly #ping = coalesce(async () => {
    const answer = this.jobs.connections.executeSql('select 1');
    const silence = sleep(PING_TIMEOUT_MS, undefined, { ref: false });
    if (!(await Promise.race([answer, silence]))) throw new Error('The database is silent.');
  });

  static async join(options: ClusterOptions): Promise<Cluster> {
    const cluster = new Cluster(options);
    try {
      await cluster.#connect();
      return cluster;
    } catch (error) {
      await cluster[Symbol.asyncDispose]();
      throw unusable(cluster.postgres.place, error);
    }
  }

  private constructor({ url, slots = Infinity }: ClusterOptions) {
    this.#slots = slots;
    this.postgres = this.#resources.use(new Postgres(url, this.#hostId));
    this.jobs = this.#resources.use(new Jobs(url, this.#report));
    this.#duties = this.#resources.use(new Duties(this.postgres.pool, this.#report));
    this.taskStore = new SharedTaskStore(this.postgres.database, async (transaction, changes) => {
      await this.jobs.follow(transaction, changes);
      await announceTasks(transaction, changes);
    });
    this.#watch = new TaskWatch(this.taskStore);
  }

  readonly scheduler = (workload: Workload): Scheduler => {
    const { taskStore: store, jobs } = this;
    const tools = { store, jobs, watch: this.#watch, slots: this.#slots, report: this.#report };
    return new SharedScheduler(tools, workload, this.#running);
  };

  /** A `KeyedLock` across hosts. */
  readonly lock: Lock = { run: (name, work) => this.exclusively(name, work) };

  exclusively<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    return this.#turns.run(name, () => exclusively(this.postgres.database, name, work));
  }

  hear(topic: Topic, listener: (id?: string) => unknown): Disposable {
    const tell = (id?: string): void => void Promise.try(listener, id).catch(this.#report);
    const listening = new DisposableStack();
    listening.defer(this.notices.resumed.add(tell));
    listening.defer(
      topic === 'tasks'
        ? this.notices.tasks.add(
            ({ marks, queueChanged }) => queueChanged && marks.forEach(({ key }) => tell(String(key))),
          )
        : this.notices.rows.add((changed, id) => changed === topic && tell(id)),
    );
    return listening;
  }

  share(name: string, duty: Duty): AsyncDisposable {
    return this.#duties.share(name, duty);
  }

  async assertReady(): Promise<void> {
    if (this.#draining) throw hostDraining();
    await this.#ping().catch((error) => Promise.reject(unavailable(error)));
  }

  /** Leaves new work to the other hosts, and resolves when what this one has begun is done. */
  async drain(): Promise<void> {
    this.#draining = true;
    await Promise.all([...this.#running].map((scheduler) => scheduler.drain()));
  }

  /** From now on nothing waits for a missing server, so that shutting down cannot hang on it. */
  stopWaiting(): void {
    this.postgres.patient = false;
    this.taskStore.writer.stopRetrying();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.stopWaiting();
    await this.taskStore.writer.idle();
    await this.#resources.disposeAsync();
  }

  async #connect(): Promise<void> {
    const { database, place } = this.postgres;
    await this.exclusively('schema', async () => {
      await refuseNewerSchema(database, place);
      await migrate(database);
      await this.jobs.start();
    });
    this.postgres.patient = true;

    this.notices.tasks.add(({ agentId, marks, queueChanged }) => {
      this.#watch.hear(marks);
      for (const scheduler of this.#running)
        if (queueChanged && scheduler.agentId === agentId) scheduler.onQueueChange();
    });
    const tick = coalesce(() => this.#tick());
    const reclaim = coalesce(() => this.jobs.reclaim().catch(this.#report));
    const timer = setInterval(() => {
      void tick().then(() => (this.#isSteady() && !this.#resources.disposed ? reclaim() : undefined));
    }, RENEW_SECONDS * 1000);
    this.#resources.adopt(timer.unref(), clearInterval);
    this.notices.resumed.add(() => {
      this.#steadySince = performance.now();
      void tick();
    });
    this.#resources.use(await this.notices.listen(this.jobs.connections, this.#hostId));
  }

  /** Renews this host's leases, and does whatever a lost notice would have set off. */
  async #tick(): Promise<void> {
    if (this.#resources.disposed) return;
    try {
      await this.#ping();
      await Promise.all([...this.#running].map(({ worker }) => worker.renew()));
    } catch (error) {
      this.#steadySince = performance.now();
      return this.#report(error);
    }
    for (const scheduler of this.#running) scheduler.onQueueChange();
    void this.#watch.recheck();
    void this.#duties.review();
  }

  #isSteady(): boolean {
    return performance.now() - this.#steadySince > LEASE_SECONDS * 1000;
  }
}
