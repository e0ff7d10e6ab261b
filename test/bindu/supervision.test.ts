import { chmodSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { serveSkep } from '../support/cli.ts';
import { ECHO_SKILL } from '../support/host.ts';
import { descendantsOf, survivors } from '../support/processes.ts';
import { scratchFolder } from '../support/scratch.ts';
import { CORES, coresUnder, needBindu, resultOf, startAgentOn } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

/** Has the real core started through a script that first runs `before`, in a folder that is returned. */
function wrapBindu(bindu: string, before: string) {
  const folder = scratchFolder({
    bindu: `#!/bin/sh\nhere=$(dirname "$0")\n${before}\nexec "${bindu}" "$@"\n`,
  });
  chmodSync(join(folder, 'bindu'), 0o755);
  vi.stubEnv('SKEP_BINDU', join(folder, 'bindu'));
  return folder;
}

test('an agent keeps its DID, key, port and history when its core is switched', async (context) => {
  needBindu(context);
  const { api, agent, ask, logged, client } = await startAgentOn('builtin', context);
  await ask('before');
  const { url } = agent;
  expect(await api.agents.update.mutate({ id: agent.id, settings: { core: 'bindu' } })).toMatchObject({
    url,
  });
  expect(await (await fetch(`${url}/did/resolve?did=${agent.record.did}`)).json()).toMatchObject({
    authentication: [{ publicKeyBase58: client.profile.publicKey }],
  });
  expect(coresUnder(process.pid)).toHaveLength(1);
  expect(await logged()).toEqual(['completed']);

  await api.agents.update.mutate({ id: agent.id, settings: { core: 'builtin' } });
  expect(coresUnder(process.pid)).toEqual([]);
  expect(resultOf(await ask('after'))).toBe('after');
});

test.for([
  ['SIGKILL', 'The Python core was ended by SIGKILL'],
  ['SIGSTOP', 'missed 3 heartbeats'],
] as const)('after %s, a new core takes over', async ([signal, reason], context) => {
  const { agent, ask, api } = await startAgentOn('bindu', context, { heartbeatMs: 1500 });
  const [core] = coresUnder(process.pid);
  process.kill(core.pid, signal);
  await expect.poll(() => agent.restarts > 0 && agent.state, { timeout: 50_000 }).toBe('running');
  expect(resultOf(await ask('back'))).toBe('back');
  expect(survivors([core.pid])).toEqual([]);
  const log = async () => JSON.stringify(await api.logs.list.query({ source: agent.id }));
  await expect.poll(log).toContain(reason);
  expect(await log()).toContain('Uvicorn running');
});

test("a crash loop stops, with the core's last output", async (context) => {
  const folder = wrapBindu(
    needBindu(context),
    '[ -e "$here/broken" ] && echo "No module named grpc" >&2 && exit 1',
  );
  const { agent } = await startAgentOn('bindu', context);
  writeFileSync(join(folder, 'broken'), '');
  process.kill(coresUnder(process.pid)[0].pid, 'SIGKILL');
  await expect.poll(() => agent.state).toBe('failed');
  expect(agent.failure).toMatchObject({
    code: 'crash-loop',
    message: expect.stringContaining('No module named grpc'),
  });
  expect(agent.restarts).toBe(4);
});

test('the core gets no secret, and leaves no key or folder on disk', async (context) => {
  vi.stubEnv('OPENROUTER_API_KEY', 'not-for-the-core');
  wrapBindu(needBindu(context), '[ -z "$OPENROUTER_API_KEY" ] || exit 1');
  const temporary = scratchFolder();
  vi.stubEnv('TMPDIR', temporary);
  const { agent } = await startAgentOn('bindu', context, { home: join(temporary, 'home') });
  const [own] = readdirSync(temporary).filter((name) => name.startsWith('skep-'));
  expect(readdirSync(join(temporary, own), { recursive: true }).join()).not.toMatch(/\.pem|credentials/);
  await agent.stop();
  expect(existsSync(join(temporary, own))).toBe(false);
});

test.for(['SIGTERM', 'SIGKILL'] as const)(
  '%s of the host leaves no Python behind',
  async (signal, context) => {
    const env = { SKEP_BINDU: needBindu(context), TMPDIR: scratchFolder() };
    const { child, kill } = await serveSkep([ECHO_SKILL, '--core', 'bindu', '--port', '0'], env);
    expect(coresUnder(child.pid!)).toHaveLength(1);
    const pids = descendantsOf(child.pid!).map(({ pid }) => pid);
    await kill(signal);
    await expect.poll(() => survivors(pids)).toEqual([]);
  },
);

// Stock Bindu gives up after 30 s, and its HTTP side stands still meanwhile, which must not look like a wedge.
test('a 35 s task completes on both cores without a restart', { timeout: 120_000 }, async (context) => {
  const agents = await Promise.all(CORES.map((core) => startAgentOn(core, context)));
  const tasks = await Promise.all(agents.map(({ ask }) => ask('wait 35')));
  expect(tasks.map(resultOf)).toEqual(['wait 35', 'wait 35']);
  expect(agents.map(({ agent }) => agent.restarts)).toEqual([0, 0]);
});
