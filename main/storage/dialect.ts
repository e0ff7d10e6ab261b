import { PostgresIntrospector } from 'kysely';
import type { Database } from './database.ts';

/** For the few places where the two databases share no SQL. */
export function isPostgres(database: Pick<Database, 'introspection'>): boolean {
  return database.introspection instanceof PostgresIntrospector;
}
