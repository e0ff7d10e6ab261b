import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { connectAgent, resultText } from '../../sdk/index.ts';
import { agentSource, ask, projectFolder, runAgent, runProgram, stateOf } from '../code/support.ts';
import { skep } from '../support/cli.ts';
import { ECHO_SKILL, skillText, startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';

const NO_KEY_STORAGE = { SKEP_PASSPHRASE: undefined, DBUS_SESSION_BUS_ADDRESS: 'unix:path=/nonexistent' };

test('an agent is unhealthy while its program hangs or is gone, and a new run takes over', async () => {
  const { api, home } = await startHost({ heartbeatMs: 300 });
  const program = runAgent({ SKEP_HOME: home });
  const first = await program.joined();
  program.child.kill('SIGSTOP');
  await expect.poll(() => stateOf(api, 'coded')).toBe('unhealthy');
  program.child.kill('SIGCONT');
  await expect.poll(() => stateOf(api, 'coded')).toBe('running');

  expect(await ask(api, 'coded', 'die')).toMatchObject({
    state: 'failed',
    text: expect.stringMatching(/program has ended/),
  });
  await expect.poll(() => stateOf(api, 'coded')).toBe('unhealthy');
  expect(await runAgent({ SKEP_HOME: home }).joined()).toEqual(first);
  expect((await ask(api, 'coded', 'again')).text).toBe('heard again');
});

test('it waits for a host that restarts, and joins it again', async () => {
  const { home, close } = await startHost();
  const program = runAgent({ SKEP_HOME: home });
  const first = await program.joined();
  await close();
  await expect.poll(program.output).toContain('keeps trying to join');
  const { api } = await startHost({ home });
  expect(await program.joined(2)).toEqual(first);
  expect((await ask(api, 'coded', 'back')).text).toBe('heard back');
});

test("two programs with no host share one, which passes on, and the owner's agents stay stopped", async () => {
  const { home, close } = await startHost({ folders: [ECHO_SKILL] });
  await close();
  const env = { SKEP_HOME: home };
  const programs = ['one', 'two'].map((name) => ({ name, ...runAgent(env, { name }) }));
  await Promise.all(programs.map((program) => program.joined()));
  const listed = JSON.parse((await skep(['list', '--json'], env)).stdout);
  expect(Object.fromEntries(listed.map(({ name, state }) => [name, state]))).toEqual({
    echo: 'stopped',
    one: 'running',
    two: 'running',
  });

  const hosts = () => programs.filter(({ output }) => output().includes('this program hosts'));
  await expect.poll(hosts).toHaveLength(1);
  const [hosting] = hosts();
  const other = programs.find((program) => program !== hosting)!;
  // The program only calls stop(), so it ends only if nothing is left open.
  expect(await hosting.kill('SIGUSR2')).toBe(0);
  expect(await other.joined(2)).toEqual(await other.joined(1));
  expect((await skep(['send', other.name, 'hello'], env)).stdout).toBe('heard hello\n');
});

test.runIf(process.platform === 'linux')(
  'with nothing to protect a key, it runs on one that it does not keep',
  async () => {
    const home = scratchFolder();
    const program = runAgent({ SKEP_HOME: home, AUTH__ENABLED: 'false', ...NO_KEY_STORAGE });
    const client = await connectAgent((await program.joined()).url);
    expect(resultText(await client.ask({ parts: [{ kind: 'text', text: 'you' }] }))).toBe('heard you');
    await expect.poll(program.output).toContain('Set SKEP_PASSPHRASE to keep them');
    const [, temporary] = /SKEP_HOME=(\S+)/.exec(program.output())!;
    expect(existsSync(temporary)).toBe(true);
    expect(await program.kill('SIGUSR2')).toBe(0);
    expect([temporary, join(home, 'vault.json')].filter(existsSync)).toEqual([]);
  },
);

test('locked keys are explained, and not replaced', async () => {
  const { home, close } = await startHost();
  await close();
  const program = runAgent({ SKEP_HOME: home, ...NO_KEY_STORAGE });
  expect(await program.exited).toBe(1);
  expect(program.output()).toContain("Skep's keys are locked. Set SKEP_PASSPHRASE");
});

test("skills are found beside the caller's file, from any working folder", async () => {
  const { api, home } = await startHost();
  const folder = projectFolder({
    'a b/agent.mjs': agentSource({ skills: ['skills/near', 'skills/far'] }),
    'a b/skills/near/SKILL.md': skillText('near'),
  });
  const cwd = scratchFolder({ 'skills/far/SKILL.md': skillText('far') });
  await runProgram([join(folder, 'a b', 'agent.mjs')], { SKEP_HOME: home }, cwd).joined();
  expect((await api.agents.get.query({ id: 'coded' })).skills).toMatchObject([
    { name: 'near' },
    { name: 'far' },
  ]);
});

test('the examples run: a signed caller is admitted and calls the agent', async () => {
  const { api, home } = await startHost();
  const env = { SKEP_HOME: home };
  const { url } = await runProgram([packagePath('examples', 'shout-agent.ts')], env).joined();
  expect(await ask(api, 'shout', ' ')).toMatchObject({ state: 'input-required' });

  const cwd = scratchFolder();
  async function caller(...args: string[]) {
    const program = runProgram([packagePath('examples', 'signed-caller.ts'), ...args], {}, cwd);
    await program.exited;
    return program.output();
  }
  const [, command] = /^npx skep (.*) > caller.json/.exec(await caller())!;
  writeFileSync(join(cwd, 'caller.json'), (await skep(command.split(' '), env)).stdout);
  expect(await caller(url, 'good morning')).toBe(
    'GOOD MORNING\nThe task is completed, and its result is verified.\n',
  );
});
