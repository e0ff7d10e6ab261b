import type { Database } from '../database.ts';

export async function createModels(database: Database): Promise<void> {
  await Promise.resolve(database);
}
