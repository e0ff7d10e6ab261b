import type { Database } from '../database.ts';

export async function createSkills({ schema }: Database): Promise<void> {
  await schema
    .createTable('skill_versions')
    .addColumn('folder', 'text', (column) => column.notNull())
    .addColumn('path', 'text', (column) => column.notNull())
    .addColumn('revision', 'text', (column) => column.notNull())
    .addColumn('text', 'text', (column) => column.notNull())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('taken_at', 'bigint')
    .addPrimaryKeyConstraint('skill_versions_key', ['folder', 'path', 'revision'])
    .execute();
  await schema
    .createTable('skill_drafts')
    .addColumn('folder', 'text', (column) => column.notNull())
    .addColumn('path', 'text', (column) => column.notNull())
    .addColumn('text', 'text', (column) => column.notNull())
    .addColumn('base', 'text')
    .addPrimaryKeyConstraint('skill_drafts_key', ['folder', 'path'])
    .execute();
}
