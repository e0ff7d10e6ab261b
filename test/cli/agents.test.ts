import { expect, test } from 'vitest';
import { serveSkep, skep } from '../support/cli.ts';
import { ECHO_SKILL, QUIZ_SKILL, skillFolder, skillText } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';

test('serve starts the folders in argument order, and the same folder is the same agent next time', async () => {
  const folders = [skillFolder('zebra'), ECHO_SKILL];
  const first = await serveSkep([...folders, '--port', '0']);
  expect(first.agents.map((agent) => agent.name)).toEqual(['zebra', 'echo']);
  expect(await first.kill()).toBe(0);

  const second = await serveSkep(folders.toReversed(), first.env);
  expect(second.agents).toEqual(first.agents.toReversed());
});

test('add, start, send, tasks, logs, stop and remove act on the running host', async () => {
  const { run, api } = await serveSkep();
  const json = async (...words: string[]) => JSON.parse((await run(...words, '--json')).stdout);
  const [{ id }] = await json('add', ECHO_SKILL);
  await api.agents.update.mutate({ id, settings: { port: 0 } });
  expect(await json('start', 'echo')).toMatchObject({ state: 'running' });
  expect((await run('list')).stdout).toMatch(/^NAME +STATE +URL +DID\necho +running +http/);

  const task = await json('send', 'echo', 'hello \x1b[2J');
  expect(task.status.state).toBe('completed');
  expect(await json('tasks', 'echo')).toMatchObject([{ id: task.id, agent: 'echo', state: 'completed' }]);
  expect((await run('tasks')).stdout).toContain('hello \ufffd[2J');
  expect((await run('logs', 'echo')).stdout).toContain(`Task ${task.id} is completed`);

  expect(await json('stop', 'echo')).toMatchObject({ state: 'stopped' });
  await run('remove', 'echo');
  expect(await json('list')).toEqual([]);
});

test('the host ends when its parent does', async () => {
  const { child, exited } = await serveSkep([ECHO_SKILL, '--port', '0']);
  child.stdin.end();
  expect(await exited).toBe(0);
});

test.for([
  [['list', '--json'], {}, /not running.*skep serve/],
  [['serve', '/no/such/folder'], {}, /does not exist/],
  [['serve', '--port', 'x'], {}, /whole number/],
  [['serve', ECHO_SKILL], { SKEP_PASSPHRASE: '' }, /SKEP_PASSPHRASE/],
  [['serve', ECHO_SKILL, QUIZ_SKILL, '--port', '65535'], {}, /^skep: port: .*65535\n/],
  [['list'], { SKEP_LIMITS: 'skilFiles=9' }, /"skilFiles=9".*skillFiles/],
  [['settings', 'echo', 'port'], {}, /SETTING=VALUE/],
  [['strat'], {}, /strat/],
] as const)('%j fails with one line that names the cause', async ([words, env, cause]) => {
  const { code, stdout, stderr } = await skep([...words], env);
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/^skep: .*\n$/);
  expect(stderr).toMatch(cause);
});

test('a folder with no skill is refused, and the host goes on', async () => {
  const { run } = await serveSkep();
  expect((await run('add', scratchFolder({ 'notes.txt': 'x' }))).stderr).toContain('holds no skill');
  expect((await run('start', 'nobody')).stderr).toContain('no agent named "nobody"');
});

test('with no host to sign, send says so', async () => {
  const { agents } = await serveSkep([ECHO_SKILL, '--port', '0']);
  const { stderr } = await skep(['send', agents[0]!.url!, 'hello']);
  expect(stderr).toMatch(/echo refused an unsigned request.*not running.*skep serve/);
});

test('a broken skill among others is named and left out, and alone it is refused', async () => {
  const folder = scratchFolder({ 'good/SKILL.md': skillText('good'), 'bad/skill.yaml': 'name: [x' });
  const { agents, run } = await serveSkep([folder, '--port', '0']);
  expect(agents.map((agent) => agent.name)).toEqual(['good']);
  const warned = expect.stringMatching(/Left out a skill: .*bad.skill\.yaml:1/);
  expect(await run('logs')).toMatchObject({ stdout: warned });
  expect(await run('add', folder)).toMatchObject({ code: 0, stderr: warned });
  expect(await run('add', `${folder}/bad`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('YAML'),
  });
});

test('settings shows, changes and resets, and SKEP_LIMITS moves a default', async () => {
  const { run } = await serveSkep([ECHO_SKILL, '--port', '0'], {
    SKEP_LIMITS: 'queuedTasks=7, jsonDepth=200',
  });
  const settings = async (...changes: string[]) =>
    JSON.parse((await run('settings', 'echo', ...changes, '--json')).stdout);
  expect((await run('settings', 'echo')).stdout).toMatch(/^maxQueued +7$/m);
  expect(await settings('maxQueued=50000', 'auth=open')).toMatchObject({ maxQueued: 50_000, auth: 'open' });
  expect(await settings('maxQueued=')).toMatchObject({ maxQueued: 7, auth: 'open' });
  expect((await run('settings', 'echo', 'maxQueud=1')).stderr).toContain('maxQueud');
});
