import type { Database } from '../database.ts';
import { isPostgres } from '../dialect.ts';

export async function createActivity(database: Database): Promise<void> {
  const { schema } = database;
  await schema
    .createTable('logs')
    .addColumn('id', isPostgres(database) ? 'bigserial' : 'integer', (column) => column.primaryKey())
    .addColumn('source', 'text', (column) => column.notNull())
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addColumn('level', 'text', (column) => column.notNull())
    .addColumn('text', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('logs_by_source').on('logs').columns(['source', 'id']).execute();

  await schema
    .createTable('vitals')
    .addColumn('agent_id', 'text', (column) => column.notNull())
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addColumn('latency_ms', 'double precision')
    .addColumn('misses', 'integer', (column) => column.notNull())
    .addColumn('restarts', 'integer', (column) => column.notNull())
    .addColumn('finished', 'integer', (column) => column.notNull())
    .addColumn('queued', 'integer', (column) => column.notNull())
    .addColumn('memory_bytes', 'bigint')
    .execute();
  await schema.createIndex('vitals_by_agent').on('vitals').columns(['agent_id', 'at']).execute();
}
