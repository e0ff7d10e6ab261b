import Sqlite from 'better-sqlite3';
import { sql } from 'kysely';
import { SkepError } from '../base/errors.ts';
import type { Database } from './database.ts';

/** Copies a database that is in use, a few pages a turn, as it stood at one moment. */
export async function snapshot(file: string, copy: string): Promise<void> {
  const reader = new Sqlite(file, { readonly: true });
  try {
    // Without a read transaction, every write to the original would start the copy again.
    reader.exec('begin; select count(*) from sqlite_schema');
    await reader.backup(copy);
  } finally {
    reader.close();
  }
}

export async function assertIntact(database: Database): Promise<void> {
  const { rows } = await sql<{ quick_check: string }>`pragma quick_check(1)`.execute(database);
  if (rows[0]?.quick_check !== 'ok') throw new SkepError('database-damaged', 'its database is damaged');
}

type FolderTables = Record<'skill_versions' | 'skill_drafts', { folder: string }>;

/** Keeps a skill's earlier versions and unsaved text with it when its folder has moved. */
export async function moveSkillHistory(database: Database, from: string, to: string): Promise<void> {
  for (const table of ['skill_versions', 'skill_drafts'] as const) {
    await database
      .$extendTables<FolderTables>()
      .updateTable(table)
      .set({ folder: to })
      .where('folder', '=', from)
      .execute();
  }
}
