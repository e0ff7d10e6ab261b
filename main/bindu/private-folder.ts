import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new folder that only this user can enter, with a path short enough for a Unix socket. */
export function privateFolder(): Promise<{ path: string; remove(): Promise<void> }> {
  return mkdtempDisposable(join(tmpdir(), 'skep-'));
}
