import { sql } from 'kysely';
import type { Database } from '../database.ts';
import { isPostgres } from '../dialect.ts';

export async function createTasks(database: Database): Promise<void> {
  const { schema } = database;
  const postgres = isPostgres(database);
  await schema
    .createTable('tasks')
    // SQLite's integer has 64 bits, and only under that name is it the row's own key.
    .addColumn('key', postgres ? 'bigint' : 'integer', (column) => column.primaryKey())
    .addColumn('agent_id', 'text', (column) => column.notNull())
    .addColumn('caller_id', 'text', (column) => column.notNull())
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('context_id', 'text', (column) => column.notNull())
    .addColumn('state', 'text', (column) => column.notNull())
    .addColumn('sequence', 'integer', (column) => column.notNull())
    .addColumn('preview', 'text', (column) => column.notNull())
    .addColumn('searchable', 'integer', (column) => column.notNull())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('updated_at', 'bigint', (column) => column.notNull())
    .execute();
  const index = (name: string): ReturnType<typeof schema.createIndex> => schema.createIndex(name).on('tasks');
  await index('tasks_by_id').columns(['id', 'agent_id', 'caller_id']).unique().execute();
  await index('tasks_by_context').column('context_id').execute();
  await index('tasks_by_agent').columns(['agent_id', 'key']).execute();
  // Most tasks end completed and searchable, so these two stay small.
  await index('tasks_by_state').columns(['state', 'key']).where('state', '!=', 'completed').execute();
  await index('tasks_to_index').column('key').where(sql.ref('searchable'), '=', 0).execute();

  await schema
    .createTable('task_events')
    .addColumn('task_key', 'bigint', (column) => column.notNull())
    .addColumn('sequence', 'integer', (column) => column.notNull())
    .addColumn('type', 'text', (column) => column.notNull())
    .addColumn('event', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('task_events_key', ['task_key', 'sequence'])
    .execute();
  await schema
    .createTable('task_messages')
    .addColumn('digest', 'text', (column) => column.primaryKey())
    .addColumn('task_key', 'bigint', (column) => column.notNull())
    .$call((table) => (postgres ? table : table.modifyEnd(sql`without rowid`)))
    .execute();

  const particular = postgres
    ? [
        sql`create sequence task_keys`,
        sql`create table task_search (rowid bigint primary key, text text not null)`,
        sql`create index task_search_words on task_search using gin (to_tsvector('simple', text))`,
      ]
    : [sql`create virtual table task_search using fts5(text, content='', contentless_delete=1)`];
  for (const statement of particular) await statement.execute(database);
}
