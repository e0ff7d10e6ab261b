import { globSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { defineConfig } from 'tsdown';

// A *.entry.ts file is a program of its own: a worker thread or a child process.
const programs = globSync('main/**/*.entry.ts').map((file) => [
  relative('main', file).replaceAll(sep, '/').slice(0, -3),
  file,
]);

// The parts that run on plain Node. Electron's parts and the panel are in electron.vite.config.ts.
export default defineConfig({
  entry: {
    cli: 'main/cli/index.ts',
    sdk: 'sdk/index.ts',
    'stand-in': 'sdk/stand-in.ts',
    ...Object.fromEntries(programs),
  },
  outDir: 'out/node',
  fixedExtension: false,
  dts: false,
  // These come as hundreds of small modules; bundled, they load several times faster.
  deps: { alwaysBundle: [/^(kysely|zod|yaml|uuid|commander|@trpc\/\w+)(\/|$)/], onlyBundle: false },
});
