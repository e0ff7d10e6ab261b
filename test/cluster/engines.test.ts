import * as fc from 'fast-check';
import { expect, test, type TestContext } from 'vitest';
import type { Runner } from '../../main/tasks/runner.ts';
import type { TaskLimits } from '../../main/tasks/scheduler.ts';
import { isFinal, textOf } from '../../main/tasks/task.ts';
import { joinCluster, postgresServer, postgresUrl } from '../support/databases.ts';
import { startEngine } from '../support/engine.ts';
import { query } from '../support/postgres.ts';
import { callerId, done, heldRunner, say } from '../tasks/held-runner.ts';

/** Engines for one agent, each with its own connections. One with no slots only takes requests. */
async function engines(context: TestContext, runner: Runner, slots: number[], limits?: Partial<TaskLimits>) {
  const url = await postgresUrl(context);
  const started = slots.map(async (count) => {
    const { cluster, store, scheduler } = await joinCluster({ url, slots: count });
    return { cluster, url, ...(await startEngine({ store, scheduler, runner, limits })) };
  });
  return Promise.all(started);
}

const jobsIn = async (url: string) => (await query(url, 'select id from pgboss.job')).length;

test('a task is sent, streamed, continued and noted on one host while another runs it', async (context) => {
  const runner = heldRunner();
  const [{ engine, url }] = await engines(context, runner, [0, 1]);
  const task = await engine.submit(say('quiz me'));
  (await runner.nth(0)).resolve({ state: 'input-required', prompt: 'on what?' });
  expect((await engine.settled(task)).state).toBe('input-required');

  const watched = Array.fromAsync(engine.watch(await engine.submit(say('bees', { taskId: task.id }))));
  const run = await runner.nth(1);
  await engine.note(callerId, task.id, { seen: true });
  run.emit({ type: 'text', text: 'qu' });
  run.resolve(done('quiz'));
  const events = await watched;
  expect(events.map(({ event }) => [event.sequence, event.type])).toEqual([
    [5, 'started'],
    [6, 'noted'],
    [7, 'updated'],
    [8, 'completed'],
  ]);
  expect(await engine.settled(task)).toMatchObject({ state: 'completed', metadata: { seen: true } });
  expect(await jobsIn(url)).toBe(0);
});

test('a cancel on one host stops a runner that streams on another', async (context) => {
  const runner = heldRunner();
  const [{ engine, store }] = await engines(context, runner, [0, 1]);
  const task = await engine.submit(say('long'));
  const run = await runner.nth(0);
  const streaming = setInterval(() => run.emit({ type: 'progress', text: '.' }), 1);
  await expect.poll(async () => (await engine.get(callerId, task.id)).sequence).toBeGreaterThan(20);
  await engine.cancel(callerId, task.id).finally(() => clearInterval(streaming));
  await expect.poll(() => run.signal.aborted).toBe(true);
  expect((await store.eventsAfter(task.key, 0, 1e6)).at(-1)!.type).toBe('canceled');
});

test('one message id or task id sent to several hosts at once makes one task', async (context) => {
  const hosts = await engines(context, heldRunner(), [0, 0, 0]);
  for (let round = 0; round < 10; round++) {
    const submission = say('once');
    const tasks = await Promise.all(hosts.map(({ engine }) => engine.submit(submission)));
    expect(new Set(tasks.map((task) => task.id)).size).toBe(1);
    const named = hosts.map(({ engine }) => engine.submit(say('a', { taskId: `mine-${round}` })));
    const codes = (await Promise.allSettled(named)).map((each) =>
      'reason' in each ? each.reason.code : 'ok',
    );
    expect(codes.sort()).toEqual(['ok', 'task-busy', 'task-busy']);
  }
  expect([await hosts[0].engine.count(callerId, {}), await jobsIn(hosts[0].url)]).toEqual([20, 20]);
});

test('an id too long to store fails its own task, and no other in the same commit', async (context) => {
  const [{ engine }] = await engines(context, heldRunner(), [0]);
  const taskId = Array.from({ length: 300 }, () => crypto.randomUUID()).join('');
  const outcomes = await Promise.allSettled(
    [say('a'), say('b', { taskId }), say('c')].map((each) => engine.submit(each)),
  );
  expect(outcomes.map((each) => ('reason' in each ? each.reason.code : 'ok'))).toEqual([
    'ok',
    'invalid-params',
    'ok',
  ]);
});

test("the agent's limits hold across hosts, and each host's slots on it", async (context) => {
  const runner = heldRunner();
  const hosts = await engines(context, runner, [2, 2, 2], { concurrency: 5, queued: 25 });
  const tasks = await Promise.all(Array.from({ length: 30 }, () => hosts[0].engine.submit(say('a'))));
  await expect.poll(() => hosts[1].engine.load).toEqual({ working: 5, queued: 25 });
  await expect(hosts[1].engine.submit(say('extra'))).rejects.toMatchObject({ code: 'queue-full' });
  for (let ended = 0; ended < 30; ended++) {
    await runner.nth(Math.min(ended + 4, 29));
    expect(runner.runs.length - ended).toBeLessThanOrEqual(5);
    runner.runs[ended]!.resolve(done('ok'));
  }
  await Promise.all(tasks.map((task) => hosts[2].engine.settled(task)));
  expect(new Set(runner.runs.map((run) => run.taskId)).size).toBe(30);
});

test('whatever hosts do to a task at once, its events have no gap and it ends once', async (context) => {
  const runner: Runner = {
    async run(_, { emit }) {
      for (let step = 0; step < 3; step++)
        await new Promise((next) => setImmediate(next, emit({ type: 'progress', text: '.' })));
      return done('ok');
    },
  };
  const hosts = await engines(context, runner, [2, 2]);
  const act = fc.record({ host: fc.nat(1), cancels: fc.boolean(), afterMs: fc.nat(25) });
  await fc.assert(
    fc.asyncProperty(fc.array(act, { maxLength: 5 }), async (acts) => {
      const task = await hosts[0].engine.submit(say('a'));
      const outcomes = await Promise.allSettled(
        acts.map(async ({ host, cancels, afterMs }, index) => {
          await new Promise((next) => setTimeout(next, afterMs));
          const { engine } = hosts[host]!;
          return cancels ? engine.cancel(callerId, task.id) : engine.note(callerId, task.id, { [index]: 1 });
        }),
      );
      const { state, metadata } = await hosts[1].engine.settled(task);
      const events = await hosts[0].store.eventsAfter(task.key, 0, 100);
      expect(events.map(({ sequence }) => sequence)).toEqual(events.map((_, index) => index + 1));
      expect(events.filter(({ type }) => isFinal(type as never)).map(({ type }) => type)).toEqual([state]);
      const cancelled = acts.filter(
        ({ cancels }, index) => cancels && outcomes[index]!.status === 'fulfilled',
      );
      expect(cancelled).toHaveLength(state === 'canceled' ? 1 : 0);
      expect(Object.keys(metadata)).toHaveLength(acts.filter(({ cancels }) => !cancels).length);
    }),
    { seed: 10, numRuns: 40 },
  );
  expect(await jobsIn(hosts[0].url)).toBe(0);
});

test.for([
  [0, 'failed'],
  [1, 'completed'],
] as const)('with %i retries, a task whose lease has ended is %s', async ([retries, state], context) => {
  const runner = heldRunner();
  const [silent] = await engines(context, runner, [1]);
  const task = await silent.engine.submit(say('a'));
  const first = await runner.nth(0);
  silent.cluster.jobs.renew = () => Promise.resolve();
  const { cluster, store, scheduler } = await joinCluster({ url: silent.url });
  const { engine } = await startEngine({ store, scheduler, limits: { retries } });
  await expect
    .poll(async () => {
      await query(
        silent.url,
        "update pgboss.job set heartbeat_on = now() - interval '1 hour' where retry_count = 0",
      );
      await cluster.jobs.reclaim();
      return (await engine.get(callerId, task.id)).state;
    })
    .toBe(state);

  first.resolve(done('late'));
  await silent.engine.stop();
  const { artifacts } = await engine.get(callerId, task.id);
  expect(artifacts.map(({ parts }) => textOf(parts))).toEqual(retries ? ['a'] : []);
});

test('a commit whose success was not heard is not written twice', async (context) => {
  const runner = heldRunner();
  const [{ engine, store, cluster }] = await engines(context, runner, [1]);
  const task = await engine.submit(say('a'));
  const run = await runner.nth(0);
  const writer = store.writer as unknown as { commit(batch: unknown): Promise<void> };
  const commit = writer.commit.bind(writer);
  writer.commit = async (batch) => {
    await (writer.commit = commit)(batch);
    throw new Error('The connection broke.');
  };
  run.emit({ type: 'progress', text: '.' });
  run.resolve(done('ok'));
  await engine.settled(task);
  await cluster.drain();
  const events = await store.eventsAfter(task.key, 0, 100);
  expect(events.map(({ type }) => type)).toEqual(['submitted', 'started', 'updated', 'completed']);
});

test('a result that is ready while the database is down reaches a caller who waits on another host', async (context) => {
  const runner = heldRunner();
  const [{ engine, cluster }] = await engines(context, runner, [0, 1]);
  const server = await postgresServer(context);
  const waiting = engine.settled(await engine.submit(say('a')));
  const run = await runner.nth(0);
  await server.stop();
  run.resolve(done('precious'));
  await expect(cluster.assertReady()).rejects.toMatchObject({ code: 'storage-failed' });
  await server.start();
  expect(textOf((await waiting).artifacts[0]!.parts)).toBe('precious');
  await expect(cluster.assertReady()).resolves.toBeUndefined();
});
