import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { projectFolder, runProgram } from '../code/support.ts';
import { PAGES, blocksOf } from '../docs/pages.ts';

const RECORD_MODULES = `const loaded = [];
  require('node:module').registerHooks({ load: (url, context, next) => (loaded.push(url), next(url, context)) });
  const report = (sdk) => console.log(JSON.stringify({ names: Object.keys(sdk), loaded }));`;

test.for([`import('skep/sdk').then(report)`, `report(require('skep/sdk'))`])(
  '%s loads nothing heavy',
  async (statement) => {
    const program = runProgram([join(projectFolder({ 'a.cjs': RECORD_MODULES + statement }), 'a.cjs')], {});
    expect(await program.exited, program.output()).toBe(0);
    const { names, loaded } = JSON.parse(program.output());
    expect(names).toEqual(expect.arrayContaining(['bindufy', 'connectAgent', 'createCallerKey']));
    expect(loaded).toContainEqual(expect.stringMatching(/sdk\.js$/));
    expect(
      loaded.filter((url) => /node_modules\/[^/]*(electron|sqlite|langchain|viem|grpc)/.test(url)),
    ).toEqual([]);
  },
);

test(
  "the emitted types compile the examples and the docs' code in a strict consumer, and catch its mistakes",
  { timeout: 180_000 },
  async () => {
    const examples = ['shout-agent.ts', 'signed-caller.ts', 'paid-agent.ts'].map((name) => [
      name,
      readFileSync(packagePath('examples', name)),
    ]);
    const snippets = PAGES.flatMap((page) => blocksOf(page, 'ts')).map((code, index) => [
      `docs-${index}.ts`,
      code,
    ]);
    const compilerOptions = {
      strict: true,
      noEmit: true,
      module: 'nodenext',
      target: 'es2026',
      types: ['node'],
    };
    const folder = projectFolder(
      {
        ...Object.fromEntries([...examples, ...snippets]),
        'given.d.ts':
          'declare const token: string, privateKey: string, task_summary: string, agents: string[];',
        'package.json': '{ "type": "module" }',
        'tsconfig.json': JSON.stringify({ compilerOptions }),
        'wrong.ts': `import { bindufy } from 'skep/sdk';
        // @ts-expect-error
        await bindufy({ author: 'a', name: 'b' }, () => 4);`,
      },
      ['@types/node'],
    );
    const tsc = runProgram(
      [packagePath('node_modules', '@typescript', 'native', 'bin', 'tsc'), '-p', folder],
      {},
    );
    expect(await tsc.exited, tsc.output()).toBe(0);
  },
);
