import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { openDatabase } from '../../main/storage/database.ts';
import { scratchFolder } from '../support/scratch.ts';

test('a database from a newer release is refused and left byte for byte', async () => {
  const folder = scratchFolder();
  const file = join(folder, 'skep.db');
  const database = await openDatabase(file);
  await sql`insert into schema_version values (999)`.execute(database);
  await database.destroy();
  const before = readFileSync(file);

  await expect(openDatabase(file)).rejects.toThrow(/newer Skep \(format 999.*Upgrade/);
  expect(readFileSync(file).equals(before)).toBe(true);
  expect(readdirSync(folder)).toEqual(['skep.db']);
});

test('a damaged database is named and kept', async () => {
  const junk = 'not a database '.repeat(100);
  const file = join(scratchFolder({ 'skep.db': junk }), 'skep.db');
  await expect(openDatabase(file)).rejects.toThrow(`Cannot use ${file}: file is not a database`);
  expect(readFileSync(file, 'utf8')).toBe(junk);
});
