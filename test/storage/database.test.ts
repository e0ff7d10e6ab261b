import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CompiledQuery, sql } from 'kysely';
import { expect, test } from 'vitest';
import { openDatabase } from '../../main/storage/database.ts';
import { LocalTaskStore } from '../../main/storage/local-task-store.ts';
import { scratchDatabase, startEngine, userMessage } from '../support/engine.ts';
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

const put = (name) => CompiledQuery.raw(`insert into settings values (?, '1')`, [name]);
const NAMES = CompiledQuery.raw('select name from settings order by name');

test('the event loop turns while a query runs, and queries keep their order', async () => {
  const database = await scratchDatabase();
  const count = sql`with recursive n(i) as (select 1 union all select i + 1 from n limit 3000000) select max(i) from n`;
  const slow = count.execute(database).then(() => 'query');
  const written = database.commit([put('a')]);
  const read = database.executeQuery(NAMES);

  expect(await Promise.race([slow, nextTurn('turn')])).toBe('turn');
  expect((await read).rows).toEqual([{ name: 'a' }]);
  await written;
});

test('a commit is whole or nothing, and its error keeps its code', async () => {
  const database = await scratchDatabase();
  await expect(database.commit([put('a'), put('b'), put('a')])).rejects.toMatchObject({
    code: 'SQLITE_CONSTRAINT_PRIMARYKEY',
  });
  await database.commit([put('c')]);
  expect(database.peek(NAMES)).toEqual([{ name: 'c' }]);
});

test('a commit waits for an open transaction, and a peek sees neither until then', async () => {
  const database = await scratchDatabase();
  const transaction = await database.startTransaction().execute();
  await transaction.executeQuery(put('dropped'));
  const committed = database.commit([put('kept')]);
  await transaction.executeQuery(NAMES);
  expect(database.peek(NAMES)).toEqual([]);

  await transaction.rollback().execute();
  await committed;
  expect(database.peek(NAMES)).toEqual([{ name: 'kept' }]);
});

test('a transaction that SQLite has already ended reports its own cause', async () => {
  const database = await scratchDatabase();
  const twice = sql`insert or rollback into settings values ('a', '1'), ('a', '2')`;
  await expect(database.transaction().execute((open) => twice.execute(open))).rejects.toThrow('UNIQUE');
});

test('a database that was left open lets its process end, after its last write', async () => {
  const file = join(scratchFolder(), 'skep.db');
  const program = `
    const { openDatabase } = await import(${JSON.stringify(new URL('../../main/storage/database.ts', import.meta.url))});
    void (await openDatabase(process.argv[1])).commit([${JSON.stringify(put('last'))}]);`;
  execFileSync(process.execPath, ['--input-type=module', '-e', program, file], { timeout: 50_000 });
  expect((await scratchDatabase(file)).peek(NAMES)).toEqual([{ name: 'last' }]);
});

test('closing waits for the writes that were asked for before it', async () => {
  const file = join(scratchFolder(), 'skep.db');
  const database = await openDatabase(file);
  const writes = Promise.allSettled([
    database.transaction().execute((transaction) => transaction.executeQuery(put('a'))),
    database.executeQuery(put('b')),
  ]);
  await nextTurn();
  await database.destroy();
  await writes;

  expect((await (await scratchDatabase(file)).executeQuery(NAMES)).rows).toEqual([
    { name: 'a' },
    { name: 'b' },
  ]);
});

test('damage that is met only after the start advises a backup', async () => {
  const file = join(scratchFolder(), 'skep.db');
  const fresh = await openDatabase(file);
  const { rows } = await sql<{
    page: number;
  }>`select rootpage as page from sqlite_schema where name = 'task_events'`.execute(fresh);
  await fresh.destroy();
  writeFileSync(file, readFileSync(file).fill(7, (rows[0]!.page - 1) * 4096, rows[0]!.page * 4096));

  const store = await LocalTaskStore.open(await scratchDatabase(file));
  const { engine } = await startEngine({ store });
  await expect(engine.submit({ callerId: 'caller', message: userMessage('hello') })).rejects.toThrow(
    /malformed\. Restore a backup\.$/,
  );
});
