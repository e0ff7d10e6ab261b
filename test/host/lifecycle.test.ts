import { existsSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../main/base/listen.ts';
import { ECHO_SKILL, skillFolder, skillText, startHost } from '../support/host.ts';

async function silentServer() {
  const server = createServer((socket) => void socket.on('error', () => {}).resume());
  onTestFinished(() => void server.close());
  return listen(server, '127.0.0.1', 0);
}

test('start opens the port, a heartbeat answers, and stop closes it', async () => {
  const { api } = await startHost();
  const [added] = await api.agents.addBundled.mutate({ skill: 'echo' });
  expect(added).toMatchObject({ name: 'echo', state: 'stopped', did: expect.stringMatching(/^did:bindu:/) });

  const started = await api.agents.start.mutate({ id: 'echo' });
  expect(started).toMatchObject({ state: 'running', heartbeat: { latencyMs: expect.any(Number) } });
  expect((await fetch(`${started.url}/health`)).status).toBe(200);

  expect(await api.agents.stop.mutate({ id: 'echo' })).toMatchObject({ state: 'stopped' });
  await expect(fetch(`${started.url}/health`)).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
});

test('agents that were running come back with their DID and port, and stopped ones stay stopped', async () => {
  const first = await startHost({ folders: [ECHO_SKILL, skillFolder('resting')] });
  await first.api.agents.stop.mutate({ id: 'resting' });
  await first.close();

  const second = await startHost({ home: first.home });
  expect(second.ready.agents).toEqual([first.ready.agents[0]]);
  expect(second.ready.panel).toBe(first.ready.panel);
  expect((await second.api.agents.get.query({ id: 'resting' })).state).toBe('stopped');
});

test('opening an agent from the command line lasts for that run alone', async () => {
  const first = await startHost({ folders: [ECHO_SKILL], overrides: { auth: 'open' } });
  expect(first.agent.settings.auth).toBe('open');
  await first.close();
  expect((await startHost({ home: first.home })).agent.settings.auth).toBe('signed');
});

test('a taken port is named on the agent, with a free one that works', async () => {
  const port = await silentServer();
  const { api } = await startHost();
  await api.agents.add.mutate({ skills: [{ folder: ECHO_SKILL, linked: true }], settings: { port } });
  await expect(api.agents.start.mutate({ id: 'echo' })).rejects.toThrow(`Port ${port} is in use`);

  const { state, failure, url } = await api.agents.get.query({ id: 'echo' });
  expect([state, url, failure?.code]).toEqual(['failed', undefined, 'port-taken']);
  await api.agents.update.mutate({ id: 'echo', settings: { port: failure!.freePort } });
  expect((await api.agents.start.mutate({ id: 'echo' })).url).toBe(`http://127.0.0.1:${failure!.freePort}`);
});

test('an agent that stops answering shows as unhealthy until it answers again', async () => {
  const port = await silentServer();
  let hung = false;
  const probe = async (signal: AbortSignal) => (
    hung && (await fetch(`http://127.0.0.1:${port}`, { signal })),
    {}
  );
  const { api } = await startHost({
    folders: [ECHO_SKILL],
    heartbeatMs: 200,
    prepare: async (host) => void host.features.push(() => ({ probe })),
  });
  const echo = () => api.agents.get.query({ id: 'echo' });
  hung = true;
  await expect
    .poll(echo)
    .toMatchObject({ state: 'unhealthy', failure: { message: 'No answer within 0.2 s.' } });
  hung = false;
  await expect.poll(async () => (await echo()).state).toBe('running');

  await api.agents.stop.mutate({ id: 'echo' });
  const misses = async () =>
    (await api.agents.heartbeats.query({ id: 'echo', range: 'week' })).history.reduce(
      (sum, each) => sum + each.misses,
      0,
    );
  await expect.poll(misses).toBeGreaterThan(0);
});

test('an edit reaches the running agent, and a broken one keeps the last good version', async () => {
  const folder = skillFolder('before');
  const { api, agent } = await startHost({ folders: [folder] });
  const cardSkill = async () =>
    (await (await fetch(`${agent.url}/.well-known/agent-card.json`)).json()).skills[0].name;

  writeFileSync(join(folder, 'SKILL.md'), skillText('after'));
  await expect.poll(cardSkill).toBe('after');

  writeFileSync(join(folder, 'SKILL.md'), '---\nname: "broken\n  - [\n---\n');
  const severities = async () =>
    (await api.agents.get.query({ id: agent.id })).skills[0]!.problems.map((each) => each.severity);
  await expect.poll(severities).toContain('error');
  expect(await cardSkill()).toBe('after');
});

test('removing can be undone, and deleting for good spares a linked folder', async () => {
  const linked = skillFolder('linked');
  const { api, host, agent } = await startHost({ folders: [linked] });
  const { did } = await api.agents.remove.mutate({ id: 'linked' });
  expect(await api.agents.list.query()).toEqual([]);
  expect((await api.agents.addPath.mutate({ path: linked })).agents).toMatchObject([{ did }]);
  await expect(api.agents.purge.mutate({ id: agent.id })).rejects.toThrow('Remove it first');

  const [copied] = await api.agents.addBundled.mutate({ skill: 'echo' });
  for (const { id } of [agent, copied!]) {
    await api.agents.remove.mutate({ id });
    await api.agents.purge.mutate({ id });
  }
  expect([existsSync(linked), existsSync(copied!.skills[0]!.folder)]).toEqual([true, false]);
  await expect(host.identities.load(did)).rejects.toMatchObject({ code: 'key-missing' });
});

test('a duplicate has its own name, DID, port and copy of the skill', async () => {
  const { api } = await startHost();
  const [original] = await api.agents.addBundled.mutate({ skill: 'echo' });
  await api.agents.update.mutate({ id: 'echo', settings: { port: 0, retries: 2 } });
  await api.agents.start.mutate({ id: 'echo' });
  const copy = await api.agents.duplicate.mutate({ id: 'echo' });
  expect(copy).toMatchObject({ name: 'echo-2', settings: { retries: 2 } });
  expect(copy.settings.port).toBeUndefined();
  expect(copy.did).not.toBe(original!.did);
  expect(copy.skills[0]!.folder).not.toBe(original!.skills[0]!.folder);
  await expect(api.agents.rename.mutate({ id: copy.id, name: 'ECHO' })).rejects.toThrow('already an agent');
});

test('a wrong setting is named and changes nothing', async () => {
  const { api, agent } = await startHost({ folders: [ECHO_SKILL] });
  await expect(api.agents.update.mutate({ id: 'echo', settings: { retries: 1, port: 'x' } })).rejects.toThrow(
    /^port: /,
  );
  expect(agent.settings.retries).toBe(0);
});

test('a second host on one data folder is refused', async () => {
  const { home } = await startHost();
  await expect(startHost({ home })).rejects.toThrow(`already running on ${home}`);
});

test('an agent gives its port up to one that is asked for by number, and says so', async () => {
  const first = await startHost({ folders: [ECHO_SKILL] });
  const port = first.agent.port!;
  await first.close();

  const { host, api, warnings } = await startHost({ home: first.home, folders: [skillFolder('new')], port });
  const echo = host.agents.get('echo');
  expect([host.agents.get('new').port, echo.state]).toEqual([port, 'running']);
  expect(warnings).toEqual([`Port ${port} went to new, so echo has moved to port ${echo.port}.`]);
  await expect(api.agents.update.mutate({ id: 'echo', settings: { port } })).rejects.toThrow(
    'in use by the agent new',
  );
});

test('an agent that is added later looks for a port from the one that was asked for', async () => {
  const taken = await silentServer();
  const { api } = await startHost({ port: taken });
  await api.agents.addBundled.mutate({ skill: 'echo' });
  expect((await api.agents.start.mutate({ id: 'echo' })).settings.port).toBeGreaterThan(taken);
});

test.skipIf(process.platform === 'win32')(
  'other users cannot read the database, its journal or the keys',
  async () => {
    const { home } = await startHost({ folders: [ECHO_SKILL] });
    for (const name of ['skep.db', 'skep.db-wal', 'vault.json', 'host.json'])
      expect(statSync(join(home, name)).mode & 0o077, name).toBe(0);
  },
);
