import { sql, type Kysely } from 'kysely';
import type { Database } from './database.ts';

/** An agent's heartbeats over a stretch of time, summed up. */
export interface Vitals {
  at: number;
  /** The mean of the answered beats. */
  latencyMs: number | null;
  misses: number;
  restarts: number;
  /** Tasks that finished. */
  finished: number;
  /** The longest the queue was. */
  queued: number;
  memoryBytes: number | null;
}

type VitalsTables = {
  vitals: Omit<Vitals, 'latencyMs' | 'memoryBytes'> & {
    agent_id: string;
    latency_ms: number | null;
    memory_bytes: number | null;
  };
};

const KEPT_MS = 7 * 24 * 3_600_000;

export class VitalsStore {
  readonly #database: Kysely<VitalsTables>;

  constructor(database: Database) {
    this.#database = database.$extendTables<VitalsTables>();
  }

  append(agentId: string, { latencyMs, memoryBytes, ...rest }: Vitals): Promise<void> {
    const row = { ...rest, agent_id: agentId, latency_ms: latencyMs, memory_bytes: memoryBytes };
    return this.#database.transaction().execute(async (transaction) => {
      await transaction.insertInto('vitals').values(row).execute();
      await transaction
        .deleteFrom('vitals')
        .where('agent_id', '=', agentId)
        .where('at', '<', row.at - KEPT_MS)
        .execute();
    });
  }

  read(agentId: string, since: number, stepMs: number): Promise<Vitals[]> {
    const step = sql<number>`at - at % ${sql.lit(stepMs)}`;
    return this.#database
      .selectFrom('vitals')
      .select(({ fn }) => [
        step.as('at'),
        fn.avg<number | null>('latency_ms').as('latencyMs'),
        fn.sum<number>('misses').as('misses'),
        fn.sum<number>('restarts').as('restarts'),
        fn.sum<number>('finished').as('finished'),
        fn.max('queued').as('queued'),
        fn.max('memory_bytes').as('memoryBytes'),
      ])
      .where('agent_id', '=', agentId)
      .where('at', '>=', since)
      .groupBy(step)
      .orderBy(step)
      .execute();
  }
}
