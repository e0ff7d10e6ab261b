import type { Database } from '../database.ts';

export async function createTasks(database: Database): Promise<void> {
  await Promise.resolve(database);
}
