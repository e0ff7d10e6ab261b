import { sql } from 'kysely';
import type { Database } from '../database.ts';
import { isPostgres } from '../dialect.ts';

/** Each table that hosts keep parts of in memory: the column that names a row, and the updates that matter. */
const ANNOUNCED = [
  ['agents', 'id', 'update'],
  ['callers', 'id', 'update'],
  ['identities', 'did', 'update'],
  ['settings', 'name', 'update'],
  ['skill_files', 'folder', 'update'],
  ['webhooks', 'task_key', 'update of config'],
] as const;

/** What only a database that several hosts share needs. */
export async function createSharing(database: Database): Promise<void> {
  if (!isPostgres(database)) return;
  await database.schema
    .createTable('skill_files')
    .addColumn('folder', 'text', (column) => column.notNull())
    .addColumn('path', 'text', (column) => column.notNull())
    .addColumn('digest', 'text', (column) => column.notNull())
    .addColumn('executable', 'integer', (column) => column.notNull())
    .addColumn('content', 'bytea', (column) => column.notNull())
    .addPrimaryKeyConstraint('skill_files_key', ['folder', 'path'])
    .execute();
  // In the shape that rate-limiter-flexible expects.
  await database.schema
    .createTable('rate_limits')
    .addColumn('key', 'text', (column) => column.primaryKey())
    .addColumn('points', 'integer', (column) => column.notNull().defaultTo(0))
    .addColumn('expire', 'bigint')
    .execute();
  await sql`
    create function announce_change() returns trigger language plpgsql as $$
    declare id text;
    begin
      execute format('select ($1).%I::text', tg_argv[0]) into id using coalesce(new, old);
      perform pg_notify('skep',
        json_build_object('host', current_setting('skep.host', true), 'topic', tg_table_name, 'id', id)::text);
      return null;
    end $$`.execute(database);
  for (const [table, column, updates] of ANNOUNCED) {
    await sql`
      create trigger announce after insert or delete or ${sql.raw(updates)} on ${sql.table(table)}
      for each row execute function announce_change(${sql.lit(column)})`.execute(database);
  }
}
