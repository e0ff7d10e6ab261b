import { sql } from 'kysely';
import { inStatements } from './statements.ts';
import type { TaskDatabase } from './task-tables.ts';

/** As many as the longest list, and few enough to be one statement's parameters. */
const MOST_TASKS = 1000;

/**
 * Splits `keys`, in their order, into portions whose tasks are stored in at most `bytes`, so that work on many large
 * tasks never holds them all. A task that is larger still is a portion by itself.
 */
export async function inPortions(database: TaskDatabase, keys: number[], bytes: number): Promise<number[][]> {
  const sizes = new Map<number, number>();
  for (const some of inStatements(keys)) {
    const rows = await database
      .selectFrom('task_events')
      // Neither database reads a value to tell its length in bytes.
      .select(['task_key', sql<number>`sum(octet_length(event))`.as('size')])
      .where('task_key', 'in', some)
      .where('type', '!=', 'updated')
      .groupBy('task_key')
      .execute();
    for (const { task_key, size } of rows) sizes.set(task_key, Number(size));
  }
  const portions: number[][] = [];
  let filled = Infinity;
  for (const key of keys) {
    const size = sizes.get(key) ?? 0;
    if (filled + size > bytes || portions.at(-1)?.length === MOST_TASKS) {
      portions.push([]);
      filled = 0;
    }
    portions.at(-1)?.push(key);
    filled += size;
  }
  return portions;
}
