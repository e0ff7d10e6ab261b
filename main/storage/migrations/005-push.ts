import type { Database } from '../database.ts';

export async function createPush({ schema }: Database): Promise<void> {
  await schema
    .createTable('webhooks')
    .addColumn('task_key', 'bigint', (column) => column.notNull().references('tasks.key').onDelete('cascade'))
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('agent_id', 'text', (column) => column.notNull())
    .addColumn('caller_id', 'text', (column) => column.notNull())
    .addColumn('task_id', 'text', (column) => column.notNull())
    .addColumn('dialect', 'text', (column) => column.notNull())
    .addColumn('config', 'text', (column) => column.notNull())
    .addColumn('cursor', 'integer', (column) => column.notNull())
    .addColumn('sent', 'integer', (column) => column.notNull())
    .addColumn('finished', 'integer', (column) => column.notNull())
    .addPrimaryKeyConstraint('webhooks_key', ['task_key', 'id'])
    .execute();
  await schema.createIndex('webhooks_by_agent').on('webhooks').columns(['agent_id', 'finished']).execute();
  await schema
    .createTable('remote_agents')
    .addColumn('url', 'text', (column) => column.primaryKey())
    .addColumn('id', 'text', (column) => column.notNull().unique())
    .addColumn('profile', 'text', (column) => column.notNull())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .execute();
}
