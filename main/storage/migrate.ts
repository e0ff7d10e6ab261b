import { SkepError } from '../base/errors.ts';
import type { Database } from './database.ts';
import { MIGRATIONS } from './migrations/index.ts';

type VersionTable = { schema_version: { version: number } };

async function storedVersion(database: Database): Promise<number> {
  const tables = await database.introspection.getTables();
  if (!tables.some((table) => table.name === 'schema_version')) return 0;
  const row = await database
    .$extendTables<VersionTable>()
    .selectFrom('schema_version')
    .select(({ fn }) => fn.max('version').as('version'))
    .executeTakeFirstOrThrow();
  return row.version;
}

/** Only reads, so that a newer release's database stays as it is. */
export async function refuseNewerSchema(database: Database, place: string): Promise<void> {
  const version = await storedVersion(database);
  if (version > MIGRATIONS.length) {
    throw new SkepError(
      'database-newer',
      `${place} was written by a newer Skep (format ${version}; this one reads up to ${MIGRATIONS.length}). Upgrade Skep to open it.`,
    );
  }
}

/** Commits each pending migration together with the version that it reaches. */
export async function migrate(database: Database): Promise<void> {
  let version = await storedVersion(database);
  for (const migration of MIGRATIONS.slice(version)) {
    version += 1;
    await database.transaction().execute(async (transaction) => {
      await transaction.schema
        .createTable('schema_version')
        .ifNotExists()
        .addColumn('version', 'integer', (column) => column.primaryKey())
        .execute();
      await migration(transaction);
      await transaction
        .$extendTables<VersionTable>()
        .insertInto('schema_version')
        .values({ version })
        .execute();
    });
  }
}
