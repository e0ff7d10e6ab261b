import { chmodSync, existsSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { Kysely, SqliteDialect, type SqliteDatabase, type SqliteStatement } from 'kysely';
import { LRUCache } from 'lru-cache';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { migrate, refuseNewerSchema } from './migrate.ts';

/** Each store names its own tables with `$extendTables`. */
export type Database = Kysely<Record<never, never>>;

function withStatementCache(sqlite: Sqlite.Database): SqliteDatabase {
  const statements = new LRUCache<string, SqliteStatement>({
    max: 300,
    memoMethod: (sql) => sqlite.prepare(sql),
  });
  return { prepare: (sql) => statements.memo(sql), close: () => sqlite.close() };
}

export async function openDatabase(file: string): Promise<Database> {
  const isNew = !existsSync(file);
  const sqlite = new Sqlite(file);
  // The folder may be one that others can read. SQLite gives its journals the same mode.
  if (isNew && !sqlite.memory) chmodSync(file, 0o600);
  const database: Database = new Kysely({
    dialect: new SqliteDialect({ database: withStatementCache(sqlite) }),
  });
  try {
    await refuseNewerSchema(database, file);
    sqlite.pragma('journal_mode = WAL');
    // An acknowledged task must outlive a power cut, so every commit syncs.
    sqlite.pragma('synchronous = FULL');
    // Each checkpoint costs two more syncs, and pages that many commits touch are copied only once.
    sqlite.pragma('wal_autocheckpoint = 10000');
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
