import { readFile, stat, writeFile } from 'node:fs/promises';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  EEXIST: 'it already exists',
};

function unusable(verb: string, path: string, error: unknown): SkepError {
  const cause = CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
  return new SkepError('file-unusable', `Cannot ${verb} ${path}: ${cause}. Choose another path.`);
}

/** Reads a file that was named on the command line. */
export async function readGivenFile(path: string, mostBytes = LIMITS.requestBytes): Promise<Buffer> {
  try {
    if ((await stat(path)).size > mostBytes)
      throw new Error(`it is over the limit of ${mostBytes / 2 ** 20} MiB`);
    return await readFile(path);
  } catch (error) {
    throw unusable('read', path, error);
  }
}

/** Never replaces a file. */
export async function writeNewFile(path: string, text: string, mode?: number): Promise<void> {
  await writeFile(path, text, { flag: 'wx', mode }).catch((error: unknown) => {
    throw unusable('write', path, error);
  });
}
