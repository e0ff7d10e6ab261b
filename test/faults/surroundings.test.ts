import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serveSkep } from '../support/cli.ts';
import { ECHO_SKILL, skillFolder, startHost } from '../support/host.ts';
import { startKeyring } from '../support/keyring.ts';
import { startModelServer } from '../support/model-server.ts';
import { findProgram, need } from '../support/programs.ts';
import { post, rpc, sending } from './calls.ts';

const OPEN = ['--auth', 'open', '--port', '0'];
// A file size limit stands in for the full disk. Unlike one, it also sends a signal.
const IGNORE_SIGXFSZ = { NODE_OPTIONS: `--import=data:text/javascript,process.on('SIGXFSZ',()=>{})` };
const stateOf = async (url: string, id: string) => (await rpc(url, 'tasks/get', { id })).result.status.state;

test('on a full disk new tasks are refused, the agent says why, and all recovers with nothing lost', async (context) => {
  const prlimit = need(context, findProgram('prlimit'), 'install util-linux for prlimit');
  const gate = Promise.withResolvers<string>();
  await using model = await startModelServer(() => gate.promise);
  const { agents, child, api } = await serveSkep([skillFolder('slow', 'prompt'), ...OPEN], {
    ...model.env,
    ...IGNORE_SIGXFSZ,
  });
  const url = agents[0]!.url!;
  const limitFiles = (bytes: string) =>
    execFileSync(prlimit, ['--pid', `${child.pid}`, `--fsize=${bytes}:unlimited`]);
  const { result: running } = await rpc(url, 'message/send', sending('before', false));
  await expect.poll(() => model.requests).toHaveLength(1);

  limitFiles('1');
  gate.resolve('the answer');
  expect((await rpc(url, 'message/send', sending('during'))).error.message).toContain(
    'Tasks cannot be saved',
  );
  const agent = () => api.agents.get.query({ id: 'slow' });
  await expect
    .poll(agent)
    .toMatchObject({ state: 'unhealthy', failure: { message: expect.stringContaining('free space') } });

  limitFiles('unlimited');
  await expect.poll(() => stateOf(url, running.id)).toBe('completed');
  await expect.poll(async () => (await agent()).state).toBe('running');
  expect(model.requests).toHaveLength(1);
});

test('a full disk that no task is waiting on clears by itself', async (context) => {
  const prlimit = need(context, findProgram('prlimit'), 'install util-linux for prlimit');
  const { agents, child, api } = await serveSkep([ECHO_SKILL, ...OPEN], IGNORE_SIGXFSZ);
  execFileSync(prlimit, ['--pid', `${child.pid}`, '--fsize=1:unlimited']);
  expect((await rpc(agents[0]!.url!, 'message/send', sending('a'))).error.message).toContain(
    'cannot be saved',
  );
  execFileSync(prlimit, ['--pid', `${child.pid}`, '--fsize=unlimited']);
  const since = Date.now();
  await expect
    .poll(async () => {
      const { state, heartbeat } = await api.agents.get.query({ id: 'echo' });
      return heartbeat!.at > since && state;
    })
    .toBe('running');
});

test('with the keychain locked an agent says why it cannot start, and comes back whole once it is open', async (context) => {
  const keyring = await startKeyring(context);
  const first = await serveSkep([ECHO_SKILL, ...OPEN], { ...keyring.env, SKEP_PASSPHRASE: undefined });
  await rpc(first.agents[0]!.url!, 'message/send', sending('kept'));
  await first.kill();
  keyring.lock();

  const { api } = await serveSkep([], first.env);
  const agent = () => api.agents.get.query({ id: 'echo' });
  expect(await agent()).toMatchObject({
    state: 'failed',
    failure: { message: expect.stringContaining('OS keychain') },
  });

  await keyring.stop();
  await keyring.start();
  await api.identity.vault.unlock.mutate({});
  await expect.poll(agent).toMatchObject({ state: 'running', did: first.agents[0]!.did });
  expect((await api.tasks.list.query({})).tasks).toMatchObject([{ preview: 'kept', state: 'completed' }]);
});

test('after sleep and wake, the task that was running finishes', async () => {
  const gate = Promise.withResolvers<string>();
  await using model = await startModelServer(() => gate.promise);
  const { agents, child } = await serveSkep([skillFolder('slow', 'prompt'), ...OPEN], model.env);
  const answer = rpc(agents[0]!.url!, 'message/send', sending('hello'));
  await expect.poll(() => model.requests).toHaveLength(1);
  child.kill('SIGSTOP');
  gate.resolve('good morning');
  await sleep(1000);
  child.kill('SIGCONT');
  expect((await answer).result.artifacts[0].parts[0].text).toBe('good morning');
});

test.each([400, -400])('a clock jump of %i days ends no task and keeps the order', async (days) => {
  const gate = Promise.withResolvers<string>();
  await using model = await startModelServer(() => gate.promise);
  const { agent, api } = await startHost({
    folders: [skillFolder('slow', 'prompt')],
    overrides: { auth: 'open' },
    env: model.env,
  });
  const before = rpc(agent.url!, 'message/send', sending('before'));
  await expect.poll(() => model.requests).toHaveLength(1);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + days * 86_400_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  gate.resolve('ok');
  await Promise.all([before, rpc(agent.url!, 'message/send', sending('after'))]);
  expect((await api.tasks.list.query({})).tasks).toMatchObject([
    { preview: 'after', state: 'completed' },
    { preview: 'before', state: 'completed' },
  ]);
});

test('a model that hangs fails its task at the deadline, loses its socket and frees the slot', async () => {
  await using model = await startModelServer(['warm', { text: 'so far', fault: 'hang' }, 'fine']);
  const { agent } = await startHost({
    folders: [skillFolder('slow', 'prompt')],
    overrides: { auth: 'open', maxConcurrent: 1 },
    env: model.env,
  });
  await rpc(agent.url!, 'message/send', sending('loads the model library'));
  await agent.configure({ taskTimeoutSeconds: 2 });
  const { result } = await rpc(agent.url!, 'message/send', sending('a'));
  expect(result.status).toMatchObject({
    state: 'failed',
    message: { parts: [{ text: expect.stringContaining('time limit of 2 s') }] },
  });
  await expect.poll(() => model.requests[1]!.closedEarly).toBe(true);
  await agent.configure({ taskTimeoutSeconds: null });
  expect((await rpc(agent.url!, 'message/send', sending('b'))).result.status.state).toBe('completed');
});

test('a client that vanishes mid-stream leaves a task that finishes whole', async () => {
  const text = 'word '.repeat(40).trim();
  await using model = await startModelServer(text, { tokenMs: 10 });
  const { agent, api } = await startHost({
    folders: [skillFolder('slow', 'prompt')],
    overrides: { auth: 'open' },
    env: model.env,
  });
  const stream = await post(agent.url!, 'message/stream', sending('go'));
  for await (const chunk of stream.body!) if (Buffer.from(chunk).includes('artifact-update')) break;

  const [task] = (await api.tasks.list.query({})).tasks;
  await expect.poll(() => stateOf(agent.url!, task!.id)).toBe('completed');
  expect((await api.tasks.get.query({ key: task!.key })).task.artifacts[0]!.parts).toMatchObject([{ text }]);
});
