import { afterAll, onTestFinished, type TestContext } from 'vitest';
import { Cluster, type ClusterOptions } from '../../main/cluster/cluster.ts';
import { LocalTaskStore } from '../../main/storage/local-task-store.ts';
import { scratchDatabase } from './engine.ts';
import { HOW_TO_GET_POSTGRES, INITDB, startPostgres } from './postgres.ts';
import { need } from './programs.ts';

export const DATABASES = ['SQLite', 'PostgreSQL'] as const;
type Skippable = Pick<TestContext, 'skip'>;

let shared: ReturnType<typeof startPostgres> | undefined;
afterAll(async () => (await shared)?.close());

/** One server for the test file, started on first use. */
export function postgresServer(context: Skippable) {
  return (shared ??= startPostgres(need(context, INITDB, HOW_TO_GET_POSTGRES)));
}

export async function postgresUrl(context: Skippable) {
  return (await postgresServer(context)).createDatabase();
}

export async function joinCluster(options: ClusterOptions) {
  const cluster = await Cluster.join(options);
  onTestFinished(() => cluster[Symbol.asyncDispose]());
  return {
    cluster,
    database: cluster.postgres.database,
    store: cluster.taskStore,
    scheduler: cluster.scheduler,
  };
}

/** An empty database of that kind, with what an engine needs to run on it. */
export async function emptyStorage(kind: (typeof DATABASES)[number], context: Skippable) {
  if (kind === 'PostgreSQL') return joinCluster({ url: await postgresUrl(context) });
  const database = await scratchDatabase();
  return { database, store: await LocalTaskStore.open(database), scheduler: undefined };
}
