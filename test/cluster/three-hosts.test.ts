import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { freePort } from '../../main/base/listen.ts';
import { sending } from '../faults/calls.ts';
import { serveSkep } from '../support/cli.ts';
import { postgresServer, postgresUrl } from '../support/databases.ts';
import { rpcBody } from '../support/edge.ts';
import { ECHO_SKILL } from '../support/host.ts';
import { query } from '../support/postgres.ts';
import { startProxy } from './support.ts';

const TASKS = 10_000;
const CALLERS = 192;
const LONG = { timeout: 600_000, interval: 500 };

test(
  'three hosts behind nginx finish 10,000 tasks through a kill and a database restart',
  LONG,
  async (context) => {
    const url = await postgresUrl(context);
    const database = await postgresServer(context);
    const args = [
      ECHO_SKILL,
      '--database',
      url,
      ...'--auth open --port 0 --max-concurrent 192 --slots 64'.split(' '),
    ];
    const hosts = await Promise.all([1, 2, 3].map(() => serveSkep(args)));
    const urls = hosts.map(({ agents }) => agents[0]!.url!);
    const { origin, dispatcher } = await startProxy(
      context,
      urls,
      hosts[0]!.panel,
      await freePort('127.0.0.1'),
    );

    /** By task id, the text that was sent. */
    const acknowledged = new Map<string, string>();
    let sent = 0;
    async function caller() {
      while (sent < TASKS) {
        const text = `task ${sent++}`;
        const body = rpcBody('message/send', sending(text, false));
        const request = {
          origin,
          path: '/',
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body,
        };
        for (; ; await sleep(200, undefined, { signal: context.signal })) {
          const reply = await dispatcher
            .request(request)
            .then(({ body }) => body.json())
            .catch(() => undefined);
          const id = (reply as { result?: { id: string } })?.result?.id;
          if (id && acknowledged.set(id, text)) break;
        }
      }
    }
    const reached = (count: number) =>
      expect.poll(() => acknowledged.size, { ...LONG, interval: 10 }).toBeGreaterThan(count);
    const health = async () => (await fetch(`${urls[0]}/health`)).status;
    async function faults() {
      await reached(TASKS / 5);
      await hosts[2]!.kill('SIGKILL');
      await reached(TASKS / 2.5);
      await database.stop();
      await expect.poll(health).toBe(503);
      await database.start();
      await expect.poll(health).toBe(200);
    }
    await Promise.all([faults(), ...Array.from({ length: CALLERS }, caller)]);
    await expect.poll(() => query(url, 'select id from pgboss.job limit 1'), LONG).toEqual([]);

    const rows = await query(
      url,
      `select id, state, preview, tasks.sequence, count(*)::int as events,
       count(*) filter (where type = 'started')::int as starts,
       array_agg(event) filter (where type in ('completed', 'failed', 'canceled', 'rejected')) as endings
     from tasks join task_events on task_key = key group by key`,
    );
    expect([acknowledged.size, rows.length]).toEqual([TASKS, TASKS]);
    const endedOnce = ({ id, state, preview, sequence, events, starts, endings }: (typeof rows)[number]) => {
      const [ending, ...more] = (endings ?? []).map((event: string) => JSON.parse(event));
      const text = acknowledged.get(id);
      const isRight =
        state === 'completed' ? ending.artifact.parts[0].text === text : ending?.code === 'interrupted';
      return (
        isRight &&
        ending.type === state &&
        more.length === 0 &&
        starts === 1 &&
        events === sequence &&
        preview === text
      );
    };
    expect(rows.filter((row) => !endedOnce(row))).toEqual([]);
    // Only what the killed host was running may be lost.
    expect(rows.filter(({ state }) => state === 'failed').length).toBeLessThanOrEqual(64);
    expect(await Promise.all(hosts.slice(0, 2).map((host) => host.kill()))).toEqual([0, 0]);
  },
);
