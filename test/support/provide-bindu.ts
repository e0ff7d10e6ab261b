import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../../main/base/package-path.ts';
import { findPython, isRecent, ownEnvironment } from '../../main/bindu/find.ts';
import { installBindu } from '../../main/bindu/install.ts';

/** Runs before all tests. Where Python is recent enough, it installs the pinned Bindu once. */
export async function setup() {
  if (process.env.SKEP_BINDU) return;
  const cache = packagePath('node_modules', '.cache', 'skep');
  const { marker, python } = ownEnvironment(cache);
  if (!existsSync(marker)) {
    const found = await findPython();
    if (!found || !isRecent(found)) return;
    // Only the tests that need Bindu should suffer, and each of them says what it lacks.
    await installBindu(cache, () => {}).catch((error) => console.warn(error.message));
  }
  if (existsSync(marker)) process.env.SKEP_BINDU = join(dirname(python), 'bindu');
}
