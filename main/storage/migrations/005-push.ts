import type { Database } from '../database.ts';

export async function createPush(database: Database): Promise<void> {
  await Promise.resolve(database);
}
