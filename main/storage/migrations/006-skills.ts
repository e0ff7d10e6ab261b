import type { Database } from '../database.ts';

export async function createSkills(database: Database): Promise<void> {
  await Promise.resolve(database);
}
