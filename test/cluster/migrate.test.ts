import { expect, test } from 'vitest';
import { verifyStoredResult } from '../../main/host/identity-holders.ts';
import { sendMessage } from '../identity/send-message.ts';
import { workshop } from '../payments/market.ts';
import { admitCaller } from '../support/access.ts';
import { skep } from '../support/cli.ts';
import { joinCluster, postgresUrl } from '../support/databases.ts';
import { userMessage } from '../support/engine.ts';
import { ECHO_SKILL, skillFolder, startHost } from '../support/host.ts';
import { query } from '../support/postgres.ts';

const migrate = (home: string, url: string) => skep(['migrate', '--to', url, '--json'], { SKEP_HOME: home });

test('an agent moves with its DID, callers, history and queue, after a run that was cut short', async (context) => {
  const url = await postgresUrl(context);
  const folders = [skillFolder('notes')];
  const laptop = await workshop().start({ folders, overrides: { maxConcurrent: 1 } });
  const { home, agent } = laptop;
  await laptop.api.agents.addBundled.mutate({ skill: 'echo' });
  const alice = await admitCaller(laptop.host.access, 'alice');
  const submit = (text: string) => agent.engine.submit({ callerId: alice.id, message: userMessage(text) });
  const finished = await agent.engine.settled(await submit('honeycomb 蜂巢 \0 \uffff0'));
  await submit('hang');
  const queued = await submit('later');
  expect((await migrate(home, url)).stderr).toContain('already running');
  await laptop.close();

  // The copy waits at a locked table, with most of its rows written, and loses its connection there.
  const { cluster } = await joinCluster({ url });
  const blocker = await cluster.postgres.pool.connect();
  await blocker.query('begin; lock table skill_files');
  const interrupted = migrate(home, url);
  const cut = "select pg_terminate_backend(pid) from pg_stat_activity where wait_event_type = 'Lock'";
  await expect.poll(() => query(url, cut)).toHaveLength(1);
  expect(await interrupted).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Cannot use postgres:'),
  });
  blocker.release(true);
  expect(await query(url, 'select key from tasks')).toEqual([]);

  expect(JSON.parse((await migrate(home, url)).stdout)).toMatchObject({
    copied: true,
    rows: { tasks: 3, agents: 2 },
  });
  const server = await startHost({ cluster: { url }, folders });
  expect(server.host.agents.all().map(({ record, skills }) => [record.did, skills.usable.length])).toEqual(
    laptop.host.agents.all().map(({ record }) => [record.did, 1]),
  );
  const moved = await server.agent.engine.get(alice.id, finished.id);
  expect([moved, await verifyStoredResult(server.agent, moved)]).toEqual([finished, 'verified']);
  expect((await server.agent.engine.settled(queued)).state).toBe('completed');
  const { result } = await sendMessage(server.agent.url!, alice.headers);
  const { tasks } = await server.api.tasks.list.query({});
  expect(tasks[0]).toMatchObject({ id: result.id, state: 'completed' });
  expect((await server.api.tasks.list.query({ search: '蜂巢' })).tasks).toMatchObject([
    { key: finished.key },
  ]);

  expect(JSON.parse((await migrate(home, url)).stdout).copied).toBe(false);
  expect(await query(url, 'select key from tasks')).toHaveLength(4);
});

test('a copy that differs is not kept, and a database in use is left alone', async (context) => {
  const url = await postgresUrl(context);
  const { home, close } = await startHost({ folders: [ECHO_SKILL] });
  await close();
  await joinCluster({ url });
  await query(
    url,
    `create function damage() returns trigger language plpgsql as $$ begin new.name = 'x'; return new; end $$;
     create trigger damage before insert on agents for each row execute function damage()`,
  );
  expect((await migrate(home, url)).stderr).toContain('The copy of the table agents differs');
  expect(await query(url, 'select id from agents')).toEqual([]);

  await startHost({ cluster: { url } });
  expect((await migrate(home, url)).stderr).toContain('already in use by Skep');
});
