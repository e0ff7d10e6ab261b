import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import type { Task } from '../../main/tasks/task.ts';
import { startEngine } from '../support/engine.ts';
import { callerId, done, heldRunner, say } from './held-runner.ts';

test('a queued task that is changed while the backlog is read runs with that change', async () => {
  const runner = heldRunner();
  const { engine, store } = await startEngine({ runner, limits: { concurrency: 1 } });
  await engine.submit(say('first'));
  await runner.nth(0);
  const queued = await engine.submit(say('second'));
  await engine.stop();

  const read = store.unsettled.bind(store);
  let noted: Promise<unknown> | undefined;
  vi.spyOn(store, 'unsettled').mockImplementationOnce(async (agentId) => {
    const backlog = await read(agentId);
    noted = engine.note(callerId, queued.id, { feedback: 'early' });
    // Gives the change every chance to get ahead of the start.
    await Promise.race([noted, sleep(100)]);
    return backlog;
  });
  await engine.start();
  await noted;

  (await runner.nth(1)).resolve(done('ran'));
  expect(await engine.settled(queued)).toMatchObject({ state: 'completed', metadata: { feedback: 'early' } });
});

test('an event that the database refuses fails its own task, with its later events, and no other', async () => {
  const { engine, store } = await startEngine();
  const [stale, other] = await Promise.all(
    ['one', 'two'].map(async (text) => engine.settled(await engine.submit(say(text)))),
  );
  const note = (task: Task, sequence: number) =>
    store.append(
      { ...task, sequence },
      { type: 'noted', metadata: { late: true }, sequence, at: Date.now() },
    );

  const together = [note(stale!, stale!.sequence), note(other!, other!.sequence + 1)];
  await new Promise((resolve) => process.nextTick(resolve));
  const outcomes = await Promise.allSettled([...together, note(stale!, stale!.sequence + 1)]);

  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled', 'rejected']);
  expect(await engine.get(callerId, stale!.id)).toMatchObject({ sequence: stale!.sequence, metadata: {} });
  expect((await engine.get(callerId, other!.id)).metadata).toMatchObject({ late: true });
});
