import type { Database } from '../database.ts';

export async function createAccess(database: Database): Promise<void> {
  await Promise.resolve(database);
}
