import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { userMessage } from '../support/engine.ts';
import { ECHO_SKILL, TEST_ENV, startHost } from '../support/host.ts';

async function hostWithTasks(...texts: string[]) {
  const started = await startHost({ folders: [ECHO_SKILL] });
  const { engine } = started.agent;
  const run = async (text: string) =>
    engine.settled(await engine.submit({ callerId: 'caller', message: userMessage(text) }));
  const tasks = [];
  for (const text of texts) tasks.push(await run(text));
  const search = async (search: string) =>
    (await started.api.tasks.list.query({ search })).tasks.map((task) => task.preview);
  return { ...started, tasks, run, search };
}

test('search finds words, Chinese of any length and ids, newest first', async () => {
  const { search, tasks, run } = await hostWithTasks('Bees make honey', '蜜蜂酿造蜂蜜', 'Café and HONEY');
  expect(await search('honey')).toEqual(['Café and HONEY', 'Bees make honey']);
  expect(await search('cafe honey')).toEqual(['Café and HONEY']);
  expect(await search('酿造')).toEqual(['蜜蜂酿造蜂蜜']);
  expect(await search('造酿')).toEqual([]);
  expect(await search(tasks[0]!.id)).toEqual(['Bees make honey']);
  await run('later honey');
  expect(await search('honey')).toHaveLength(3);
});

test('whatever is typed into search stays text', async () => {
  const { search } = await hostWithTasks('plain');
  const syntax = fc.constantFrom('"', '*', '(', ' OR ', ' NOT ', ':', '^', '-', '\0', "'", 'zz');
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: syntax }), async (text) => {
      expect(await search(`absent ${text}`)).toEqual([]);
    }),
  );
});

test('pages of tasks neither skip nor repeat', async () => {
  const { api } = await hostWithTasks('a x', 'b x', 'c x');
  for (const search of [undefined, 'x']) {
    const first = await api.tasks.list.query({ limit: 2, search });
    const second = await api.tasks.list.query({ limit: 2, search, cursor: first.nextCursor });
    expect([...first.tasks, ...second.tasks].map((task) => task.preview)).toEqual(['c x', 'b x', 'a x']);
  }
});

test('a stored result is checked against the key, so a changed one fails', async () => {
  const { api, host, tasks } = await hostWithTasks('genuine');
  const { key } = tasks[0]!;
  expect((await api.tasks.get.query({ key })).signature).toBe('verified');
  await host.taskStore.database
    .updateTable('task_events')
    .set(({ fn, val }) => ({ event: fn('replace', ['event', val('genuine'), val('forged')]) }))
    .execute();
  expect((await api.tasks.get.query({ key })).signature).toBe('failed');
});

test('secrets are redacted before they are stored', async () => {
  const { api, agent, address } = await hostWithTasks();
  const secrets = [TEST_ENV.SKEP_PASSPHRASE, address.token, 'sk-or-v1-0123456789abcdef', 'hunter2hunter2'];
  agent.log.warn(`${secrets.slice(0, 3).join(' ')} postgres://me:hunter2hunter2@db api_key=hunter2hunter2`);
  const [line] = await api.logs.list.query({ source: agent.id, level: 'warn' });
  expect(line!.text).toBe('[redacted] [redacted] [redacted] postgres://me:[redacted]@db api_key=[redacted]');
});

test("a chatty agent's log is bounded and pushes out nobody else's", async () => {
  const { api, agent, host } = await hostWithTasks();
  host.log.info('kept');
  for (let index = 0; index < 25_000; index++) agent.log.debug(`line ${index}`);
  // A second reader finds the lines on their way to the database.
  const read = () => host.logbook.read({ source: agent.id, limit: 50_000 });
  const [, lines] = await Promise.all([read(), read()]);
  expect([lines.length, lines.at(-1)!.text]).toEqual([20_000, 'line 24999']);
  expect(await api.logs.list.query({ search: 'KEPT' })).toHaveLength(1);
});

test('long lines are cut, and a log of them is bounded in bytes', async () => {
  const { api, agent } = await hostWithTasks();
  for (let index = 0; index < 1000; index++) agent.log.debug(`${index} ${'蜂'.repeat(9000)}`);
  const lines = await api.logs.list.query({ source: agent.id, limit: 1000 });
  const bytes = Buffer.byteLength(lines.map(({ text }) => text).join(''));
  expect(lines.at(-1)!.text).toBe(`999 ${'蜂'.repeat(7996)}`);
  expect(Math.ceil(bytes / 2 ** 20)).toBe(16);
});

test("an agent's heartbeats are kept for a week", async () => {
  const { agent, host } = await hostWithTasks();
  const day = 86_400_000;
  const minute = { latencyMs: 1, misses: 0, restarts: 0, finished: 0, queued: 0, memoryBytes: null };
  for (let count = 1; count <= 30; count++)
    await host.vitals.append(agent.id, { ...minute, at: count * day });
  const kept = await host.vitals.read(agent.id, 0, day);
  expect(kept.map(({ at }) => at / day).filter((count) => count <= 30)).toEqual([
    23, 24, 25, 26, 27, 28, 29, 30,
  ]);
});
