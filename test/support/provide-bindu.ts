import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../../main/base/package-path.ts';
import { ownEnvironment } from '../../main/bindu/find.ts';
import { installBindu } from '../../main/bindu/install.ts';
import { findPythons, fitOf } from '../../main/bindu/python.ts';

/** Runs before all tests. Where a Python fits, it installs the pinned Bindu once. */
export async function setup() {
  if (process.env.SKEP_BINDU) return;
  const cache = packagePath('node_modules', '.cache', 'skep');
  const { marker, python } = ownEnvironment(cache);
  if (!existsSync(marker)) {
    if (!(await findPythons()).some((found) => fitOf(found) === 'fits')) return;
    // Only the tests that need Bindu should suffer, and each of them says what it lacks.
    await installBindu(cache, () => {}).catch((error) => console.warn(error.message));
  }
  if (existsSync(marker)) process.env.SKEP_BINDU = join(dirname(python), 'bindu');
}
