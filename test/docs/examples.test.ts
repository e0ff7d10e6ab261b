import { chmodSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { createCallerKey } from '../../sdk/index.ts';
import { ask, projectFolder, runProgram } from '../code/support.ts';
import { docxOf, pdfOf } from '../documents/files.ts';
import { newAddress } from '../payments/chain.ts';
import { BEES } from '../quiz/support.ts';
import { CLI, serveSkep, skep } from '../support/cli.ts';
import { ECHO_SKILL, QUIZ_SKILL, TEST_ENV, startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { blockOf } from './pages.ts';

/** A folder with the files that the pages name, and a function that runs a page's lines in it. */
async function terminal(env: Record<string, string>) {
  const pdf = await pdfOf(BEES);
  const cwd = scratchFolder({
    'bin/skep': `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"`,
    'chapter.pdf': pdf,
    '课文.pdf': pdf,
    'notes.docx': await docxOf(BEES),
    'article.txt': BEES,
  });
  chmodSync(join(cwd, 'bin/skep'), 0o755);
  cpSync(packagePath('skills'), join(cwd, 'skills'), { recursive: true });
  const PATH = [join(cwd, 'bin'), process.env.PATH].join(delimiter);
  async function type(block: string) {
    // The test has started the host, on ports that are free.
    const script = block.replaceAll('npx skep', 'skep').replace(/^.*(skep serve|node examples).*$/gm, '');
    const options = { cwd, env: { ...TEST_ENV, ...env, PATH }, extendEnv: false };
    return (await execa('bash', ['-ec', script], options)).stdout;
  }
  return { cwd, type };
}

async function withAgents() {
  const served = await startHost({ folders: [QUIZ_SKILL, ECHO_SKILL] });
  return { ...served, ...(await terminal({ SKEP_HOME: served.home })) };
}

const questionsIn = (text: string) => text.match(/^### Question/gm)?.length;

test('the quiz commands make quizzes', async () => {
  const { type, cwd } = await withAgents();
  expect(questionsIn(await type(blockOf('README.md', 'sh', 'skep quiz')))).toBe(20);
  expect(questionsIn(await type(blockOf('docs/cli.md', 'sh')))).toBe(10);
  expect(await type(blockOf('docs/quiz.md', 'sh'))).toMatch(/### Question 10[^]*\{\s*"title"/);
  await type(blockOf('README.zh-CN.md', 'sh', 'skep quiz'));
  for (const sheet of ['quiz.html', '测验.html'])
    expect(readFileSync(join(cwd, sheet), 'utf8')).toContain('_____');
}, 180_000);

test('callers, prices, the wallet, bids and settings are managed as shown', async () => {
  const { type, cwd } = await withAgents();
  const callers = blockOf('docs/identity.md', 'sh', 'callers add').replace(
    'BASE58',
    createCallerKey().publicKey,
  );
  expect(await type(callers)).toContain('/oauth2/token');
  expect(await type(blockOf('docs/negotiation.md', 'sh').replace('...', BEES))).toContain('### Question 10');
  const prices = blockOf('docs/payments.md', 'sh', 'skep price').replace('0xYourAddress', newAddress());
  expect(await type(prices)).toMatch(/charges 0.01 USDC[^]*is free/);
  writeFileSync(join(cwd, 'local.json'), blockOf('docs/payments.md', 'json').replace('0x…', newAddress()));
  await type('skep wallet add-network local.json && skep wallet use local');
  expect(await type(blockOf('docs/payments.md', 'sh', 'wallet create'))).toContain('up to 0.05 USDC');
  expect(await type(blockOf('docs/security.md', 'sh', 'skep settings'))).toContain('50000');
}, 180_000);

test('curl reaches an open agent', async () => {
  const { agents, env } = await serveSkep([ECHO_SKILL, '--auth', 'open', '--port', '0']);
  const { type } = await terminal(env);
  const reply = await type(
    blockOf('docs/protocol.md', 'sh', 'curl').replace('localhost:3773', agents[0].url),
  );
  expect(JSON.parse(reply).result.artifacts[0].parts[0].text).toBe('Hello');
});

test("the colony's commands and plan run on the example bee", async () => {
  const { colony, env, run } = await serveSkep([ECHO_SKILL, '--port', '0', '--colony-port', '0']);
  const COLONY_TOKEN = (await run('colony', 'token')).stdout.trim();
  const bee = runProgram([packagePath('examples/bee/bee.ts')], { QUEEN_URL: colony, COLONY_TOKEN });
  await expect.poll(bee.output).toContain('Joined');
  expect(await (await terminal(env)).type(blockOf('docs/colony.md', 'sh'))).toMatch(
    /"words": 3[^]*wordsmith/,
  );
  const plan = JSON.parse(blockOf('docs/colony.md', 'json'));
  expect((await run('send', 'colony', 'a b', '--metadata', JSON.stringify({ plan }))).stdout).toContain(
    'Heard: A B',
  );
});

test('the programs of the README and the SDK page run', async () => {
  const { api, home } = await startHost();
  const folder = projectFolder({
    'shout.mts': blockOf('README.md', 'ts'),
    'greeter.mts': blockOf('docs/sdk.md', 'ts', 'bindufy'),
    'caller.mts': blockOf('docs/sdk.md', 'ts', 'connectAgent'),
  });
  const start = (name: string) => runProgram([join(folder, `${name}.mts`)], { SKEP_HOME: home });
  await Promise.all([start('shout').joined(), start('greeter').joined()]);
  expect((await ask(api, 'shout', 'hello')).text).toBe('HELLO');
  const caller = start('caller');
  await caller.exited;
  expect(caller.output()).toBe('Hello, world verified\n');
});

test('the whole skill has no problems', async () => {
  const folder = scratchFolder({ 'tide-tables/SKILL.md': blockOf('docs/skills.md', 'markdown') });
  const { stdout } = await skep(['check', folder, '--json']);
  expect(JSON.parse(stdout)).toMatchObject([{ name: 'tide-tables', problems: [] }]);
});
