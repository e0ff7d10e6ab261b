import type { Database } from '../database.ts';

export async function createActivity(database: Database): Promise<void> {
  await Promise.resolve(database);
}
