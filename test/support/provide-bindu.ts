import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../../main/base/package-path.ts';
import { ownEnvironment } from '../../main/bindu/find.ts';
import { installBindu } from '../../main/bindu/install.ts';
import { findProgram } from './programs.ts';

/** Runs before all tests. Where there is a Python but no Bindu, it installs the pinned release once. */
export async function setup() {
  if (process.env.SKEP_BINDU || !findProgram('python3.12', 'python3.13')) return;
  const cache = packagePath('node_modules', '.cache', 'skep');
  const { marker, python } = ownEnvironment(cache);
  if (!existsSync(marker)) await installBindu(cache, () => {});
  process.env.SKEP_BINDU = join(dirname(python), 'bindu');
}
