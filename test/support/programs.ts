import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestContext } from 'vitest';

export function findProgram(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Returns `found`. Without it the test is skipped with `howToGet`, and under CI it fails. */
export function need<T>({ skip }: Pick<TestContext, 'skip'>, found: T | undefined, howToGet: string): T {
  if (found !== undefined) return found;
  if (process.env.CI) throw new Error(`A program is missing: ${howToGet}`);
  return skip(howToGet);
}
