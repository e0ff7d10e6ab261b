import { existsSync, globSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { createProgram } from '../../main/cli/program.ts';
import { PAGES, textOf, tokensOf } from './pages.ts';

const codeOf = (page: string) =>
  tokensOf(page)
    .filter(({ type }) => type === 'fence' || type === 'code_inline')
    .map(({ content }) => content)
    .join('\n');

const ALL_CODE = [
  ...PAGES.map(codeOf),
  ...globSync('examples/**/*.ts', { cwd: packagePath() }).map(textOf),
].join('\n');
const found = (pattern: RegExp) => [...ALL_CODE.matchAll(pattern)].map(([, part]) => part);

function anchorsOf(page: string) {
  return tokensOf(page).flatMap(({ type }, index, tokens) =>
    type === 'heading_open'
      ? tokens[index + 1].content
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-')
      : [],
  );
}

test('every link leads to a file and a heading', () => {
  const broken = PAGES.flatMap((page) =>
    tokensOf(page)
      .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
      .map(String)
      .filter((link) => !URL.canParse(link))
      .filter((link) => {
        const [path, anchor] = link.split('#');
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(packagePath(target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the README lists every page', () => {
  const listed = textOf('README.md').replaceAll('/', '');
  expect(
    PAGES.filter((page) => page !== 'README.md' && !listed.includes(`(${page.replace(/[\\/]/, '')})`)),
  ).toEqual([]);
});

function isKnown(line: string) {
  const words = line
    .replace(/(["']).*?\1/g, 'TEXT')
    .split(/\s+/)
    .filter(Boolean);
  let command: Command | undefined = createProgram();
  while (command?.commands.length && /^[a-z]/.test(words[0] ?? '')) {
    const name = words.shift();
    command = command.commands.find((each) => each.name() === name);
  }
  const flags = ['--help', ...(command?.options.flatMap(({ long, short }) => [long, short]) ?? [])];
  return command !== undefined && words.every((word) => !/^--?[a-z]/.test(word) || flags.includes(word));
}

test('every skep command that is shown exists, with its options', () => {
  const lines = found(/(?:^|npx |\$ |\$\(|bin\/)skep ([^\n#`)<>]+)/gm);
  expect(lines.length).toBeGreaterThan(60);
  expect(['quiz a --fromat md', 'callers ad x'].filter(isKnown)).toEqual([]);
  expect(lines.filter((line) => !isKnown(line))).toEqual([]);
});

test('the command line page names every command and option', () => {
  const namesOf = (command: Command): string[] => [
    ...command.options.flatMap(({ long, hidden }) => (hidden ? [] : long!)),
    ...command.commands.flatMap((each) => [each.name(), ...namesOf(each)]),
  ];
  const words = new Set(codeOf('docs/cli.md').split(/[\s[\]]+/));
  expect(namesOf(createProgram()).filter((name) => !words.has(name))).toEqual([]);
});

test('every npm script, benchmark and test that is shown exists', () => {
  const { scripts } = JSON.parse(textOf('package.json'));
  expect(found(/npm run ([\w:]+)/g).filter((name) => !(name in scripts))).toEqual([]);
  const paths = found(/(?:^| )((?:bench|test|examples|skills)\/[\w./-]+)/gm);
  expect(paths).toContain('examples/bee/bee.ts');
  expect(paths.filter((path) => globSync(`${path}*`, { cwd: packagePath() }).length === 0)).toEqual([]);
});
