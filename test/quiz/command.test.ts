import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pdfOf } from '../documents/files.ts';
import { skep } from '../support/cli.ts';
import { startModelServer } from '../support/model-server.ts';
import { scratchFolder } from '../support/scratch.ts';
import { itemsFor, replyWith } from './scripted-teacher.ts';
import { BEES, BEES_PATH, EARTH, expectSound } from './support.ts';

test('makes a quiz from a PDF with no host, keychain or model', async () => {
  const folder = scratchFolder({ 'bees.pdf': await pdfOf(BEES) });
  const { stdout, ...rest } = await skep(['quiz', join(folder, 'bees.pdf'), '--json'], {
    SKEP_PASSPHRASE: undefined,
  });
  expect(rest).toEqual({ code: 0, stderr: '' });
  expectSound(JSON.parse(stdout));
});

test('reads standard input, and takes a count and a format', async () => {
  const { stdout } = await skep(['quiz', '-', '-n', '3', '--format', 'gift'], {}, EARTH);
  expect(stdout.match(/^::Question \d::\[plain\].*_____/gm)).toHaveLength(3);
});

test('saves what it would print in a new file, and never over another', async () => {
  const file = join(scratchFolder(), '测验.md');
  const save = (count: string) => skep(['quiz', '-', '-n', count, '--output', file], {}, EARTH);
  expect(await save('3')).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(await save('4')).toMatchObject({ code: 1, stderr: expect.stringContaining('already exists') });
  expect(readFileSync(file, 'utf8')).toBe((await skep(['quiz', '-', '-n', '3'], {}, EARTH)).stdout);
});

test("uses the environment's model with the bundled skill, unless told to stay offline", async () => {
  await using server = await startModelServer(({ prompt }) => replyWith(itemsFor(prompt)));
  expect((await skep(['quiz', BEES_PATH, '--offline'], server.env)).stdout).toContain('Written offline');
  expect(server.requests).toEqual([]);
  expect((await skep(['quiz', BEES_PATH], server.env)).stdout).toContain('Written by test-model.');
  expect(server.requests[0]?.prompt).toContain('You are a teacher');
});

test.each([
  [['missing.txt'], /no such file/],
  [['-'], /too thin/],
  [[BEES_PATH, '--count', '0'], /1 to 50/],
])('%j fails in one line', async (args, reason) => {
  const { stdout, stderr, code } = await skep(['quiz', ...args], {}, 'Ice floats on water.');
  expect({ stdout, code, lines: stderr.trim().split('\n') }).toEqual({
    stdout: '',
    code: 1,
    lines: [expect.stringMatching(reason)],
  });
});
