import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { agentSource, projectFolder } from '../code/support.ts';
import { serveSkep } from '../support/cli.ts';
import { ECHO_SKILL, skillFolder } from '../support/host.ts';
import { startModelServer } from '../support/model-server.ts';
import { descendantsOf, survivors } from '../support/processes.ts';
import { scratchFolder } from '../support/scratch.ts';
import { rpc, sending } from './calls.ts';

const KILLS = Number(process.env.SKEP_TEST_KILLS ?? 6);

test(
  `${KILLS} kills under load lose no acknowledged task, run none twice and leave no process`,
  { timeout: KILLS * 20_000 },
  async () => {
    await using model = await startModelServer('one two three four', { tokenMs: 10 });
    const env = { ...model.env, SKEP_HOME: scratchFolder() };
    const project = projectFolder({
      'package.json': '{"name":"coded","scripts":{"start":"node agent.mjs"}}',
      'agent.mjs': agentSource(),
    });
    const args = [
      ECHO_SKILL,
      skillFolder('slow', 'prompt'),
      project,
      '--allow-code',
      '--auth',
      'open',
      '--port',
      '0',
      '--max-concurrent',
      '4',
    ];
    const acknowledged = new Map<string, string>();
    let sent = 0;

    for (const delayMs of await fc.sample(fc.integer({ min: 0, max: 400 }), { numRuns: KILLS })) {
      const { agents, child, kill } = await serveSkep(args, env);
      const [echo, slow, coded] = agents.map((agent) => agent.url!);
      await rpc(slow!, 'message/send', sending(`task ${sent++}`));
      const client = async (url: string, blocking: boolean, pauseMs = 0) => {
        for (;;) {
          const reply = await rpc(url, 'message/send', sending(`task ${sent++}`, blocking)).catch(
            () => undefined,
          );
          if (!reply) return;
          acknowledged.set(reply.result.id, reply.result.status.state);
          await sleep(pauseMs);
        }
      };
      const clients = [
        client(slow!, false, 10),
        client(coded!, true),
        ...[true, false, true, false].map((blocking) => client(echo!, blocking)),
      ];
      const children = descendantsOf(child.pid!).map(({ pid }) => pid);
      expect(children).not.toEqual([]);
      await sleep(delayMs);
      await kill('SIGKILL');
      await Promise.all(clients);
      await expect.poll(() => survivors(children)).toEqual([]);
    }

    const { api, kill } = await serveSkep(args, env);
    await expect
      .poll(async () => (await api.tasks.list.query({ states: ['submitted', 'working'] })).tasks)
      .toEqual([]);
    await kill();

    const database = new Sqlite(join(env.SKEP_HOME, 'skep.db'), { readonly: true });
    onTestFinished(() => void database.close());
    const rows = (sql: string) => database.prepare(sql).raw().all() as [string, string][];
    expect(rows('pragma integrity_check')).toEqual([['ok']]);
    const stored = new Map(rows('select id, state from tasks'));
    expect(acknowledged.size).toBeGreaterThan(KILLS);
    expect(
      [...acknowledged].filter(
        ([id, state]) => !stored.has(id) || (state === 'completed' && stored.get(id) !== state),
      ),
    ).toEqual([]);
    expect(
      rows(
        "select key from tasks where 1 != (select count(*) from task_events where task_key = key and type in ('completed', 'failed'))",
      ),
    ).toEqual([]);
    expect(rows("select distinct event ->> 'code' from task_events where type = 'failed'")).toEqual([
      ['interrupted'],
    ]);
    const prompts = model.requests.map((request) => request.prompt);
    expect(new Set(prompts).size).toBe(prompts.length);
  },
);
