import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { agentSource } from '../code/support.ts';
import { ECHO_SKILL, startHost, TEST_ENV } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { upload } from '../support/transfers.ts';
import { finishedTask } from './tasks.ts';

const names = async ({ api }) => (await api.agents.list.query()).map(({ name }) => name);
const previews = async ({ api }) => (await api.tasks.list.query({})).tasks.map(({ preview }) => preview);

async function hostWithCopiedSkill() {
  const started = await startHost();
  const [{ id, did }] = await started.api.agents.addBundled.mutate({ skill: 'echo' });
  await started.api.agents.update.mutate({ id, settings: { port: 0 } });
  await started.api.agents.start.mutate({ id });
  return { ...started, did, agent: started.host.agents.get(id) };
}

test('a restore brings the backup back at the next start, and can itself be undone', async () => {
  const first = await hostWithCopiedSkill();
  await finishedTask(first.agent, 'before');
  const { path } = await first.api.data.backUp.mutate({});
  await finishedTask(first.agent, 'after');
  await first.api.data.restore.mutate({ path });
  expect(await previews(first)).toEqual(['after', 'before']);
  await first.close();

  const second = await startHost({ home: first.home });
  expect(await previews(second)).toEqual(['before']);
  const { backups, staged } = await second.api.data.backups.query();
  expect(staged).toBeUndefined();
  expect(backups.map(({ replaced }) => replaced)).toEqual([true, undefined]);
  await second.api.data.restore.mutate({ path: backups[0].path });
  await second.close();

  expect(await previews(await startHost({ home: first.home }))).toEqual(['after', 'before']);
});

test('a backup under its own passphrase moves an agent, with its key and skill, to another data folder', async () => {
  const passphrase = 'only for the backup';
  const old = await hostWithCopiedSkill();
  const { path } = await old.api.data.backUp.mutate({ folder: scratchFolder(), passphrase });
  await old.close();
  const empty = await startHost();
  await empty.api.data.restore.mutate({ path });
  await empty.close();

  const moved = await startHost({ home: empty.home, env: { SKEP_PASSPHRASE: passphrase } });
  expect(await moved.api.agents.list.query()).toMatchObject([
    { did: old.did, state: 'running', skills: [{ folder: join(empty.home, 'skills', 'echo') }] },
  ]);
});

test('an uploaded project moves with a backup, without its packages', async () => {
  const old = await startHost();
  const source = await upload(old.address, { 'sent/agent.mjs': agentSource() });
  const { id, code } = await old.api.code.add.mutate({ source, allowCode: true });
  mkdirSync(join(code.folder, 'node_modules', 'large'), { recursive: true });
  const { path } = await old.api.data.backUp.mutate({});
  const empty = await startHost();
  await empty.api.data.restore.mutate({ path });
  await empty.close();

  const { api, home } = await startHost({ home: empty.home });
  const folder = join(home, 'projects', 'sent');
  expect((await api.agents.get.query({ id })).code.folder).toBe(folder);
  expect(readdirSync(folder)).toEqual(['agent.mjs']);
});

test('a backup of a database that is being written to finishes', async () => {
  const { api, agent } = await startHost({ folders: [ECHO_SKILL] });
  await Promise.all(Array.from({ length: 40 }, () => finishedTask(agent, 'large '.repeat(40_000))));
  let busy = true;
  const writing = (async () => {
    while (busy) await finishedTask(agent, 'more');
  })();
  const { path } = await api.data.backUp.mutate({});
  busy = false;
  await writing;
  await expect(api.data.restore.mutate({ path })).resolves.toBeUndefined();
});

test('a restore that was interrupted half way carries on', async () => {
  const { api, close, home, agent } = await hostWithCopiedSkill();
  const { path } = await api.data.backUp.mutate({});
  await api.agents.rename.mutate({ id: agent.id, name: 'later' });
  await api.data.restore.mutate({ path });
  await close();
  mkdirSync(join(home, 'restoring', 'replaced'));
  renameSync(join(home, 'skep.db'), join(home, 'restoring', 'replaced', 'skep.db'));

  const next = await startHost({ home });
  expect(await names(next)).toEqual(['echo']);
  expect((await next.api.data.backups.query()).backups).toHaveLength(2);
});

test.for([
  ['a cut-off database', (path) => truncateSync(join(path, 'skep.db'), 20_000), /Cannot restore .*malformed/],
  ['an empty database', (path) => truncateSync(join(path, 'skep.db'), 0), /database is empty/],
  ['a damaged key file', (path) => writeFileSync(join(path, 'vault.json'), '{'), /Cannot restore .*vault/],
  ['no manifest', (path) => writeFileSync(join(path, 'backup.json'), ''), /is not a Skep backup/],
])('a backup with %s is refused, and nothing is staged', async ([, damage, message]) => {
  const { api, home } = await startHost({ folders: [ECHO_SKILL] });
  const { path } = await api.data.backUp.mutate({});
  damage(path);
  await expect(api.data.restore.mutate({ path })).rejects.toThrow(message);
  expect(existsSync(join(home, 'restoring'))).toBe(false);
});

test('tasks are kept for ever until the owner says otherwise, and then only old ones go', async () => {
  const started = await startHost({ folders: [ECHO_SKILL] });
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() - 8 * 86_400_000);
  await finishedTask(started.agent, 'old');
  clock.mockRestore();
  await finishedTask(started.agent, 'new');
  await started.close();

  const next = await startHost({ home: started.home });
  expect(await next.api.data.retention.query()).toBeNull();
  expect(await next.api.data.setRetention.mutate({ days: 30 })).toEqual({ deleted: 0 });
  expect(await next.api.data.setRetention.mutate({ days: 7 })).toEqual({ deleted: 1 });
  expect(await previews(next)).toEqual(['new']);
  await next.close();

  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 8 * 86_400_000);
  const last = await startHost({ home: started.home });
  later.mockRestore();
  await expect.poll(() => previews(last)).toEqual([]);
});

test('diagnostics name the agents and hold no secret or request', async () => {
  const { api, host, agent, address, home } = await startHost({ folders: [ECHO_SKILL] });
  await finishedTask(agent, 'a private request');
  host.log.warn('learnt-only-later "quoted"');
  host.redactor.learn('learnt-only-later "quoted"');
  const report = await api.data.diagnostics.query();
  expect(JSON.parse(report).agents).toMatchObject([{ name: 'echo', state: 'running' }]);
  const { sealed } = JSON.parse(readFileSync(join(home, 'vault.json'), 'utf8'));
  for (const secret of [
    address.token,
    TEST_ENV.SKEP_PASSPHRASE,
    sealed,
    'private request',
    'learnt-only-later',
  ]) {
    expect(report).not.toContain(secret);
  }
});
