import { join } from 'node:path';
import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { identityFromSeed } from '../../main/identity/keys.ts';
import { serveSkep, skep } from '../support/cli.ts';
import { rpcBody, startEdge } from '../support/edge.ts';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';

const parts = [{ kind: 'text' as const, text: 'hello' }];

test('the owner reaches a signed local agent by name or address, even behind a public URL', async () => {
  const { api, agent, host } = await startHost({ folders: [ECHO_SKILL] });
  await agent.configure({ publicUrl: `http://127.0.0.1:${agent.port}/behind/a/proxy` });
  for (const target of [agent.record.name, `http://localhost:${agent.port}/`]) {
    const { task, key } = await api.remote.send.mutate({ target, parts });
    expect(await api.remote.wait.query({ target, taskId: task.id })).toMatchObject({
      task: { artifacts: [{ parts }] },
      signature: 'verified',
    });
    expect((await host.taskStore.findByKey(key!))?.callerId).toBe((await host.identities.owner()).did);
  }
  expect(await api.remote.list.query()).toEqual([]);
  await agent.stop();
  await expect(api.remote.send.mutate({ target: agent.id, parts })).rejects.toThrow('is not running');
});

test('a remote agent is called with what its owner issued, which never comes back out', async () => {
  const { api, host } = await startHost();
  const { url, access } = await startEdge({ settings: { auth: 'signed' } });
  await expect(api.remote.send.mutate({ target: url, parts })).rejects.toThrow('Authentication is required');

  const { did, publicKey } = await host.identities.owner();
  const { clientSecret } = await access.callers.add({ name: 'friend', did, publicKey });
  const { token } = await access.callers.addBearer({ name: 'plain', days: 1 });
  for (const credentials of [{ clientSecret }, { token }]) {
    const { id: target } = await api.remote.add.mutate({ url, credentials });
    const body = rpcBody('tasks/list', {});
    const exchange = await api.remote.exchange.mutate({ target, body });
    expect(exchange.response.status).toBe(200);
    const shown = JSON.stringify([
      exchange,
      await api.remote.prepare.mutate({ target, body }),
      await api.remote.list.query(),
    ]);
    expect([shown.includes(clientSecret), shown.includes(token)]).toEqual([false, false]);
  }
  expect(await api.remote.list.query()).toHaveLength(1);
});

test("a remote agent's key is pinned at first contact, until it is removed", async () => {
  const { api } = await startHost();
  const { url, agent, runs } = await startEdge();
  await api.remote.send.mutate({ target: url, parts });
  agent.identity = identityFromSeed(agent.identity.did, randomBytes(32));
  await expect(api.remote.send.mutate({ target: url, parts })).rejects.toThrow('no longer has the key');
  await expect(api.remote.add.mutate({ url })).rejects.toThrow('no longer has the key');
  expect(runs).toHaveLength(1);
  await api.remote.remove.mutate({ id: url });
  expect((await api.remote.add.mutate({ url })).publicKey).toBe(agent.identity.publicKey);
});

test('skep send signs through the host, attaches files, and prints the 0.3 task', async () => {
  const { run, agents } = await serveSkep([ECHO_SKILL, '--port', '0']);
  const name = agents[0]!.name;
  expect(await run('send', name, '你好')).toEqual({ stdout: '你好\n', stderr: '', code: 0 });
  const file = join(scratchFolder({ 'notes.txt': 'hi' }), 'notes.txt');
  expect(JSON.parse((await run('send', name, '--file', file, '--json')).stdout)).toMatchObject({
    kind: 'task',
    status: { state: 'completed' },
    history: [{ parts: [{ file: { name: 'notes.txt', mimeType: 'text/plain', bytes: 'aGk=' } }] }],
  });
  expect(await run('send', 'nobody', 'x')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no agent named "nobody"'),
  });
});

test('skep send reaches an open agent with no host, and fails when the task does', async () => {
  const { url } = await startEdge();
  const asked = await skep(['send', url, 'ask']);
  expect(asked).toMatchObject({ stdout: 'Which one?\n', code: 0 });
  expect((await skep(['send', url, 'blue', '--task', asked.stderr.trim().split(' ').at(-1)!])).stdout).toBe(
    'blue\n',
  );
  expect(await skep(['send', url, 'fail'])).toEqual({
    stdout: '',
    stderr: 'skep: The task ended as failed. The model is down.\n',
    code: 1,
  });
});

test('skep remotes keeps a token for skep send', async () => {
  const { run, env } = await serveSkep();
  const { url, access } = await startEdge({ settings: { auth: 'signed' } });
  const { token } = await access.callers.addBearer({ name: 'plain', days: 1 });
  expect((await skep(['remotes', 'add', url, '--token-stdin'], env, `${token}\r\n`)).stdout).toContain(
    'is pinned',
  );
  expect((await run('send', 'Echo', 'hi')).stdout).toBe('hi\n');
  await run('remotes', 'remove', url);
  expect((await run('remotes', 'list')).stdout).toBe('No remote agents.\n');
});
