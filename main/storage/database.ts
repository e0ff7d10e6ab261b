import { accessSync, constants, existsSync, writeFileSync } from 'node:fs';
import {
  Kysely,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
  sql,
  type CompiledQuery,
} from 'kysely';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { migrate, refuseNewerSchema } from './migrate.ts';
import { ThreadDriver } from './sqlite/driver.ts';

/** Each store names its own tables with `$extendTables`. */
export type Database = Kysely<Record<never, never>>;

const PRAGMAS = [
  'journal_mode = WAL',
  // An acknowledged task must outlive a power cut, so every commit syncs.
  'synchronous = FULL',
  // On macOS an ordinary sync leaves the data in the drive's own cache.
  'fullfsync = ON',
  // Each checkpoint costs two more syncs, and pages that many commits touch are copied only once.
  'wal_autocheckpoint = 10000',
  // Without it, the journal stays as large as its largest commit.
  `journal_size_limit = ${64 * 2 ** 20}`,
  // Otherwise an insert of many rows copies the pages that it changes to a temporary file.
  'temp_store = MEMORY',
];

/** A SQLite file. Its queries run on another thread, one at a time and in the order that they were made. */
export class LocalDatabase extends Kysely<Record<never, never>> {
  readonly #driver: ThreadDriver;
  #closing?: Promise<void>;

  constructor(file: string) {
    const driver = new ThreadDriver(file);
    super({
      dialect: {
        createDriver: () => driver,
        createAdapter: () => new SqliteAdapter(),
        createQueryCompiler: () => new SqliteQueryCompiler(),
        createIntrospector: (database) => new SqliteIntrospector(database),
      },
    });
    this.#driver = driver;
  }

  /** A whole transaction in one trip to the thread. */
  commit(statements: CompiledQuery[]): Promise<void> {
    return this.connection().execute(() => this.#driver.thread.commit(statements));
  }

  /** Reads what is committed without waiting for a commit under way. It blocks, so it is for lookups by key. */
  peek<Row>(query: CompiledQuery<Row>): Row[] {
    return this.#driver.reader.execute<Row>(query).rows;
  }

  /** Takes its turn like a query. Kysely's own would cut off those that wait, and a transaction under way. */
  override destroy(): Promise<void> {
    return (this.#closing ??= this.connection().execute(() => super.destroy()));
  }
}

export async function openDatabase(file: string): Promise<LocalDatabase> {
  // The folder may be one that others can read. SQLite gives its journals the same mode.
  try {
    if (existsSync(file)) accessSync(file, constants.W_OK);
    else writeFileSync(file, '', { mode: 0o600 });
  } catch (error) {
    // SQLite would open it for reading, and leave journals that stay read-only after the file is put right.
    throw unusable(file, error);
  }
  const database = new LocalDatabase(file);
  try {
    await refuseNewerSchema(database, file);
    for (const pragma of PRAGMAS) await sql`pragma ${sql.raw(pragma)}`.execute(database);
    await migrate(database);
    return database;
  } catch (error) {
    await database.destroy().catch(() => undefined);
    throw explainedFailure(file, error);
  }
}

/** A failure of SQLite's, with the file and the remedies named. Any other is returned as it is. */
export function explainedFailure(file: string, error: unknown): unknown {
  return codeOf(error)?.startsWith('SQLITE_') ? unusable(file, error) : error;
}

function unusable(file: string, cause: unknown): SkepError {
  return new SkepError(
    'database-unusable',
    `Cannot use ${file}: ${messageOf(cause)}. Check its permissions and the free disk space, or restore a backup.`,
    { cause },
  );
}
