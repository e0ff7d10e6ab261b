import { expect, test } from 'vitest';
import { commandLine, findProject } from '../../main/code/project.ts';
import { skillText } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';

const AGENT = `import { bindufy } from "skep/sdk";`;
const SKILL = skillText('inner');
const START = '{ "scripts": { "start": "node x.js" } }';

test.for<[string, Record<string, string>, string | undefined]>([
  ['a start script', { 'package.json': '{ "scripts": { "prestart": "a", "start": "b" } }' }, 'a && b'],
  [
    'the main file',
    { 'package.json': '{ "main": "lib/a.js" }', 'lib/a.js': '', 'index.js': '' },
    'node lib/a.js',
  ],
  ['a usual name', { 'src/main.ts': '', 'util.ts': '' }, 'node src/main.ts'],
  ['the file that imports the SDK', { 'a.ts': '', 'quiz.ts': AGENT }, 'node quiz.ts'],
  ['an agent with skills', { 'agent.ts': AGENT, 'skills/a/SKILL.md': SKILL }, 'node agent.ts'],
  ['a bee', { 'bee.yaml': '', 'index.js': '', 'skills/a/SKILL.md': SKILL }, 'node index.js'],
  ['a skill with a script', { 'SKILL.md': SKILL, 'index.js': '' }, undefined],
  ['a collection of skills with a site', { 'package.json': START, 'skills/a/SKILL.md': SKILL }, undefined],
  ['a skill with a broken package.json', { 'SKILL.md': SKILL, 'package.json': '{' }, undefined],
  ['a bee with no code', { 'bee.yaml': '' }, undefined],
])('%s', async ([, files, command]) => {
  const project = await findProject(scratchFolder(files));
  expect(project && commandLine(project)).toBe(command);
});

test('files read the same with a byte order mark, CRLF or UTF-16', async () => {
  const manifest = '\uFEFF{\r\n"name": "@me/代理", "scripts": { "start": "x" } }';
  const example = '\uFEFFA_KEY=\r\n# NOT=1\r\nexport B = 2\r\n';
  for (const encoding of ['utf8', 'utf16le'] as const) {
    const files = {
      'package.json': Buffer.from(manifest, encoding),
      '.env.example': Buffer.from(example, encoding),
    };
    expect(await findProject(scratchFolder(files))).toMatchObject({
      name: '代理',
      wantedVariables: ['A_KEY', 'B'],
    });
  }
});

test('a broken package.json is named', async () => {
  for (const text of ['{ "name": ', '{ "scripts": 4 }'])
    await expect(findProject(scratchFolder({ 'package.json': text }))).rejects.toThrow(
      /package.json cannot be read/,
    );
});
