import Sqlite from 'better-sqlite3';
import { Kysely, SqliteDialect } from 'kysely';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { migrate, refuseNewerSchema } from './migrate.ts';

/** Each store names its own tables with `$extendTables`. */
export type Database = Kysely<Record<never, never>>;

export async function openDatabase(file: string): Promise<Database> {
  const sqlite = new Sqlite(file);
  const database: Database = new Kysely({ dialect: new SqliteDialect({ database: sqlite }) });
  try {
    await refuseNewerSchema(database, file);
    sqlite.pragma('journal_mode = WAL');
    // An acknowledged task must outlive a power cut, so every commit syncs.
    sqlite.pragma('synchronous = FULL');
    await migrate(database);
    return database;
  } catch (error) {
    sqlite.close();
    if (!codeOf(error)?.startsWith('SQLITE_')) throw error;
    throw new SkepError(
      'database-unusable',
      `Cannot use ${file}: ${messageOf(error)}. Check its permissions and the free disk space, or restore a backup.`,
      { cause: error },
    );
  }
}
