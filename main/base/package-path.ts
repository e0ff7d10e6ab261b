import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

export const VERSION: string = (require('skep/package.json') as { version: string }).version;

/** A file that ships with Skep, wherever the package is installed. */
export function packagePath(...segments: string[]): string {
  return join(dirname(require.resolve('skep/package.json')), ...segments);
}

/** The built form of `main/<name>.entry.ts`, to start as a worker thread or a child process. */
export function entryPath(name: string): string {
  return packagePath('out', 'node', `${name}.entry.js`);
}
