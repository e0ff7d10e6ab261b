import type { Compilable } from 'kysely';
import { coalesce } from '../base/coalesce.ts';
import type { Database } from './database.ts';

/** Runs statements in order. Those that arrive during a commit share the next, and so one sync of the disk. */
export function sharedCommits(database: Database): (statements: Compilable[]) => Promise<void> {
  const waiting: Compilable[] = [];
  const commit = coalesce(() => {
    const statements = waiting.splice(0);
    const run = async (transaction: Database): Promise<void> => {
      for (const statement of statements) await transaction.executeQuery(statement);
    };
    return database.isTransaction ? run(database) : database.transaction().execute(run);
  });
  return (statements) => {
    waiting.push(...statements);
    return commit();
  };
}
