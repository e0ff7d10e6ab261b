import { sql } from 'kysely';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { LocalTaskStore } from '../../main/storage/local-task-store.ts';
import { LiveTask } from '../../main/tasks/live-task.ts';
import { textOf } from '../../main/tasks/task.ts';
import { DATABASES, emptyStorage } from '../support/databases.ts';
import { scratchDatabase, startEngine, userMessage } from '../support/engine.ts';
import { callerId, done, heldRunner, say } from './held-runner.ts';

describe.each(DATABASES)('on %s', (kind) => {
  let storage: Awaited<ReturnType<typeof emptyStorage>>;
  beforeEach(async (context) => void (storage = await emptyStorage(kind, context)));
  const start = (options: Parameters<typeof startEngine>[0] = {}) =>
    startEngine({ ...options, store: storage.store, scheduler: storage.scheduler });

  test('a task is stored when it is acknowledged, and reads back as it finished', async () => {
    const { engine } = await start();
    const task = await engine.submit(say('你好 \0 \ud800'));
    expect((await engine.get(callerId, task.id)).history).toEqual(task.history);
    const finished = await engine.settled(task);
    expect(finished.state).toBe('completed');
    expect(await engine.get(callerId, task.id)).toEqual(finished);
  });

  test('one message sent many times at once runs once', async () => {
    const runner = heldRunner();
    const { engine } = await start({ runner });
    const submission = say('once');
    const tasks = await Promise.all(Array.from({ length: 10 }, () => engine.submit(submission)));
    expect(new Set(tasks.map((task) => task.id)).size).toBe(1);
    await runner.nth(0);
    expect(runner.runs).toHaveLength(1);
  });

  test('one task id sent many times at once makes one task', async () => {
    const { engine } = await start({ runner: heldRunner() });
    const outcomes = await Promise.allSettled(
      [1, 2, 3].map(() => engine.submit(say('a', { taskId: 'mine' }))),
    );
    expect(outcomes.map((outcome) => ('reason' in outcome ? outcome.reason.code : 'ok')).sort()).toEqual([
      'ok',
      'task-busy',
      'task-busy',
    ]);
  });

  test("a caller cannot read, cancel, continue or reference another's task", async () => {
    const { engine } = await start({ runner: heldRunner() });
    const { id, contextId } = await engine.submit(say('secret'));
    const notFound = { code: 'task-not-found' };
    await expect(engine.get('bob', id)).rejects.toMatchObject(notFound);
    await expect(engine.cancel('bob', id)).rejects.toMatchObject(notFound);
    await expect(
      engine.submit(say('x', { callerId: 'bob', taskId: id, mustExist: true })),
    ).rejects.toMatchObject(notFound);
    const message = userMessage('x', { referenceTaskIds: [id] });
    await expect(engine.submit({ callerId: 'bob', message })).rejects.toMatchObject(notFound);
    await expect(engine.clearContext('bob', contextId)).rejects.toMatchObject({ code: 'context-not-found' });
    expect(await engine.list('bob', {}, { limit: 10 })).toEqual([]);
  });

  test('tasks wait for a slot by priority, and a full queue refuses before admission', async () => {
    const runner = heldRunner();
    const { engine } = await start({ runner, limits: { concurrency: 1, queued: 2 } });
    await engine.submit(say('first'));
    await runner.nth(0);
    const low = await engine.submit(say('low'));
    await engine.submit(say('high', { priority: 1 }));
    const admit = () => Promise.reject(new Error('admitted'));
    await expect(engine.submit(say('extra', { admit }))).rejects.toMatchObject({ code: 'queue-full' });
    await expect.poll(() => engine.load).toEqual({ working: 1, queued: 2 });

    await engine.cancel(callerId, low.id);
    await engine.submit(say('last'));
    for (const index of [0, 1, 2]) (await runner.nth(index)).resolve(done('ok'));
    expect(runner.runs.map((run) => run.text)).toEqual(['first', 'high', 'last']);
    await expect.poll(() => engine.load).toEqual({ working: 0, queued: 0 });
  });

  test('a raised limit reaches the backlog', async () => {
    const runner = heldRunner();
    const limits = { concurrency: 1 };
    const { engine } = await start({ runner, limits });
    for (const text of 'abcd') await engine.submit(say(text));
    const first = await runner.nth(0);
    limits.concurrency = 3;
    first.resolve(done('ok'));
    await expect.poll(() => engine.load).toEqual({ working: 3, queued: 0 });
  });

  test('a refused admission leaves no task and holds no place', async () => {
    const runner = heldRunner();
    const { engine } = await start({ runner });
    await expect(
      engine.submit(say('a', { admit: () => Promise.reject(new Error('unpaid')) })),
    ).rejects.toThrow('unpaid');
    expect([await engine.count(callerId, {}), engine.load.queued, runner.runs]).toEqual([0, 0, []]);
  });

  test('cancel reaches the runner, and its late result is ignored', async () => {
    const runner = heldRunner();
    const { engine } = await start({ runner });
    const task = await engine.submit(say('slow'));
    const run = await runner.nth(0);
    await engine.cancel(callerId, task.id);
    expect(run.signal.aborted).toBe(true);
    run.resolve(done('late'));
    expect(await engine.settled(task)).toMatchObject({ state: 'canceled', artifacts: [] });
    await expect(engine.cancel(callerId, task.id)).rejects.toMatchObject({ code: 'task-finished' });
  });

  test('a runner that ignores its deadline loses its slot', async () => {
    const { engine } = await start({ runner: heldRunner(), limits: { concurrency: 1, timeoutMs: 20 } });
    const tasks = [await engine.submit(say('a')), await engine.submit(say('b'))];
    for (const task of tasks) {
      expect(textOf((await engine.settled(task)).statusMessage!.parts)).toContain('time limit of 0.02 s');
    }
  });

  test('a paused task continues with its whole exchange, and the next task sees it', async () => {
    const runner = heldRunner();
    const { engine } = await start({ runner });
    const task = await engine.submit(say('quiz me'));
    (await runner.nth(0)).resolve({ state: 'input-required', prompt: 'on what?' });
    expect((await engine.settled(task)).state).toBe('input-required');
    await expect(engine.submit(say('x', { taskId: task.id, contextId: 'other' }))).rejects.toThrow(
      'another context',
    );
    await engine.submit(say('bees', { taskId: task.id }));
    (await runner.nth(1)).resolve(done('quiz'));
    await engine.settled(task);

    await engine.submit(say('again', { contextId: task.contextId }));
    const earlier = await (await runner.nth(2)).earlier();
    expect(earlier.map((message) => textOf(message.parts))).toEqual(['quiz me', 'on what?', 'bees', 'quiz']);
    expect(await engine.contexts(callerId, 5)).toEqual([
      { contextId: task.contextId, taskIds: [task.id, expect.any(String)] },
    ]);
    expect(await engine.clearContext(callerId, task.contextId)).toBe(2);
    expect(await engine.count(callerId, {})).toBe(0);
  });

  test('a task that opens its context, named or not, searches for no earlier ones', async () => {
    const runner = heldRunner();
    const { engine, store } = await start({ runner });
    const list = vi.spyOn(store, 'list');
    for (const [index, contextId] of [undefined, 'new'].entries()) {
      await engine.submit(say('hello', { contextId }));
      const run = await runner.nth(index);
      expect(await run.earlier()).toEqual([]);
      run.resolve(done('hi'));
    }
    expect(list).not.toHaveBeenCalled();
  });

  test('a watcher that joins late gets all the text, once and in order', async () => {
    const runner = heldRunner();
    const { engine } = await start({ runner });
    const { id } = await engine.submit(say('stream'));
    const run = await runner.nth(0);
    run.emit({ type: 'text', text: 'one ' });
    await expect.poll(async () => (await engine.get(callerId, id)).sequence).toBe(3);
    const watched = Array.fromAsync(engine.watch(await engine.get(callerId, id), { catchUp: true }));
    for (let index = 0; index < 10_000; index++) run.emit({ type: 'text', text: '.' });
    run.resolve(done('end'));
    const events = (await watched).map(({ event }) => (event.type === 'updated' ? event.update : event.type));
    expect(events).toEqual([
      { type: 'text', text: 'one ' },
      { type: 'text', text: '.'.repeat(10_000) },
      'completed',
    ]);
  });

  test('stop interrupts working tasks, wakes waiters and keeps queued tasks for the next start', async () => {
    const runner = heldRunner();
    const { engine } = await start({ runner, limits: { concurrency: 1 } });
    const working = await engine.submit(say('a'));
    await runner.nth(0);
    const queued = await engine.submit(say('b'));
    const waiting = engine.settled(queued).catch((error) => error.code);
    await engine.stop();
    expect(await waiting).toBe('agent-stopped');
    expect(textOf((await engine.settled(working)).statusMessage!.parts)).toContain('its agent was stopped');
    await expect(engine.submit(say('c'))).rejects.toMatchObject({ code: 'agent-stopped' });

    await engine.start();
    (await runner.nth(1)).resolve(done('ok'));
    expect((await engine.settled(queued)).state).toBe('completed');
  });
});

// test/cluster has what takes the place of these on PostgreSQL.
test('the queue is limited in bytes too', async () => {
  const { engine } = await startEngine({ runner: heldRunner(), limits: { queuedBytes: 2 ** 20 } });
  await engine.submit(say('a'.repeat(600_000)));
  await expect(engine.submit(say('b'.repeat(600_000)))).rejects.toThrow('full (1 MiB)');
  const message = userMessage('c', { metadata: { notes: ['d'.repeat(600_000)] } });
  await expect(engine.submit({ ...say(''), message })).rejects.toThrow('full (1 MiB)');
});

test.each([
  [0, 'failed'],
  [1, 'completed'],
])(
  'after a crash with %i retries, the queued task runs and the interrupted one is %s',
  async (retries, state) => {
    const database = await scratchDatabase();
    const store = await LocalTaskStore.open(database);
    const crashed = await startEngine({ store, runner: heldRunner(), limits: { concurrency: 1 } });
    const interrupted = await crashed.engine.submit(say('running'));
    const queued = await crashed.engine.submit(say('waiting'));
    crashed.store.append = () => Promise.reject(new Error('crashed'));

    const { engine } = await startEngine({
      store: await LocalTaskStore.open(database),
      limits: { retries },
    });
    expect((await engine.settled(interrupted)).state).toBe(state);
    expect((await engine.settled(queued)).state).toBe('completed');
  },
);

test('while the database refuses writes, new tasks are refused and finished work is kept', async () => {
  const runner = heldRunner();
  const { engine, store } = await startEngine({ runner });
  const task = await engine.submit(say('a'));
  const run = await runner.nth(0);
  await sql`pragma query_only = on`.execute(store.database);
  run.resolve(done('precious'));
  await expect(engine.submit(say('b'))).rejects.toMatchObject({ code: 'storage-failed' });
  expect(runner.runs).toHaveLength(1);

  await sql`pragma query_only = off`.execute(store.database);
  expect(textOf((await engine.settled(task)).artifacts[0]!.parts)).toBe('precious');
  expect(await engine.count(callerId, {})).toBe(1);
});

test('a note that was overtaken by the deletion of its task does not bring it back', async () => {
  const { engine, store } = await startEngine();
  const [gone, kept] = [await engine.submit(say('gone')), await engine.submit(say('kept'))];
  const read = await Promise.all([engine.settled(gone), engine.settled(kept)]);
  await engine.clearContext(gone.callerId, gone.contextId);

  const note = { type: 'noted', metadata: { rating: 5 } } as const;
  await Promise.all(read.map((task) => new LiveTask(task, store, () => {}).record(note)));
  expect(await engine.list(gone.callerId, {}, { limit: 10 })).toMatchObject([
    { id: kept.id, metadata: { rating: 5 } },
  ]);
  expect(await store.eventsAfter(gone.key, 0, 10)).toEqual([]);
});
