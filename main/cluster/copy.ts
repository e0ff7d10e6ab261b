import { hash } from 'node:crypto';
import { sql, type Kysely } from 'kysely';
import { SkepError } from '../base/errors.ts';
import type { Database } from '../storage/database.ts';

type Row = Record<string, unknown>;
type AnyTables = Kysely<Record<string, Row>>;

/** PostgreSQL takes 65,535 parameters a statement. */
const VALUES_PER_INSERT = 10_000;
const CHARS_PER_INSERT = 4 * 2 ** 20;
/** An event can hold a whole document. */
const ROWS_PER_READ = 100;
/** The search index, which each database builds in its own way, and what describes the database itself. */
const NOT_COPIED = /^(task_search|schema_version$)/;

/** The number of rows, and a digest of them that their order does not change. */
class Tally {
  rows = 0;
  #sum = 0n;

  add(row: Row): void {
    const values = Object.keys(row)
      .sort()
      .map((column) => row[column]);
    this.rows += 1;
    this.#sum += BigInt(`0x${hash('sha256', JSON.stringify(values))}`);
  }

  equals(other: Tally): boolean {
    return this.rows === other.rows && this.#sum === other.#sum;
  }
}

/** Copies every table of a SQLite database into an open transaction, reads each back, and returns their sizes. */
export async function copyTables(from: Database, into: Database): Promise<Record<string, number>> {
  // In the order in which they were made, so that a table comes after those that it refers to.
  const { rows: tables } = await sql<{ name: string }>`
    select name from sqlite_schema where type = 'table' and name not like 'sqlite%' order by rowid`.execute(
    from,
  );
  const sizes: Record<string, number> = {};
  for (const { name } of tables.filter(({ name }) => !NOT_COPIED.test(name))) {
    const written = await copyRows(
      from.$extendTables<Record<string, Row>>(),
      into.$extendTables<Record<string, Row>>(),
      name,
    );
    if (!written.equals(await tallyOf(into, name))) {
      throw new SkepError(
        'copy-differs',
        `The copy of the table ${name} differs from the original, so nothing was kept. Check that the database's encoding is UTF8.`,
      );
    }
    sizes[name] = written.rows;
  }
  await sql`select setval('task_keys', max(key)) from tasks`.execute(into);
  await sql`select setval('logs_id_seq', max(id)) from logs`.execute(into);
  return sizes;
}

async function copyRows(from: AnyTables, into: AnyTables, table: string): Promise<Tally> {
  const tally = new Tally();
  let batch: Row[] = [];
  let chars = 0;
  const flush = async (): Promise<void> => {
    if (batch.length > 0) await into.insertInto(table).values(batch).execute();
    batch = [];
    chars = 0;
  };
  for await (const stored of from.selectFrom(table).selectAll().stream()) {
    const row = table === 'tasks' ? { ...stored, searchable: 0 } : stored;
    const values = Object.values(row);
    tally.add(row);
    batch.push(row);
    for (const value of values) if (typeof value === 'string') chars += value.length;
    if (chars > CHARS_PER_INSERT || batch.length * values.length > VALUES_PER_INSERT) await flush();
  }
  await flush();
  return tally;
}

async function tallyOf(transaction: Database, table: string): Promise<Tally> {
  const tally = new Tally();
  await sql`declare copied cursor for select * from ${sql.table(table)}`.execute(transaction);
  for (let more = true; more;) {
    const { rows } = await sql<Row>`fetch ${sql.lit(ROWS_PER_READ)} from copied`.execute(transaction);
    for (const row of rows) tally.add(row);
    more = rows.length > 0;
  }
  await sql`close copied`.execute(transaction);
  return tally;
}
