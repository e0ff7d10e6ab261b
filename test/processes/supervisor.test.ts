import { expect, test } from 'vitest';
import { supervise, type SupervisorState } from '../../main/processes/supervisor.ts';

async function supervised(policy: object, beforeStart: (count: number) => unknown = () => {}) {
  const states: SupervisorState[] = [];
  const counts = { starts: 0, stops: 0 };
  const supervisor = await supervise({
    policy: { firstDelayMs: 1, ...policy },
    onState: (state) => states.push(state),
    async start() {
      await beforeStart(++counts.starts);
      const { promise: ended, resolve: crash } = Promise.withResolvers<string>();
      return { ended, crash, stop: async () => counts.stops++ };
    },
  });
  const delays = () => states.flatMap((state) => (state.status === 'restarting' ? [state.delayMs] : []));
  return { supervisor, counts, delays };
}

test('a crash loop backs off, then stops with the last cause', async () => {
  const { supervisor, delays } = await supervised({ maxDelayMs: 4 }, (count) => {
    if (count > 1) throw new Error(`Start ${count} failed.`);
  });
  supervisor.current()!.crash('Crashed.');
  await expect.poll(supervisor.state).toEqual({ status: 'crashed', restarts: 4, reason: 'Start 5 failed.' });
  expect(delays()).toEqual([1, 2, 4, 4]);
});

test('a stable life resets the back-off', async () => {
  const { supervisor, delays, counts } = await supervised({ stableMs: 0, maxCrashes: 2 });
  for (const restarts of [1, 2, 3]) {
    supervisor.current()!.crash('Crashed.');
    await expect.poll(supervisor.state).toEqual({ status: 'running', restarts });
  }
  await supervisor.stop();
  expect(delays()).toEqual([1, 1, 1]);
  expect(counts).toEqual({ starts: 4, stops: 4 });
});

test('a failed first start is thrown', async () => {
  await expect(supervised({}, () => Promise.reject(new Error('Port taken.')))).rejects.toThrow('Port taken.');
});

test('a stop during the back-off starts nothing more', async () => {
  const { supervisor, counts } = await supervised({ firstDelayMs: 30_000 });
  supervisor.current()!.crash('Crashed.');
  await expect.poll(() => supervisor.state().status).toBe('restarting');
  await supervisor.stop();
  expect(counts).toEqual({ starts: 1, stops: 1 });
});

test('a stop during a restart releases what that restart made', async () => {
  const slowStart = Promise.withResolvers<void>();
  const { supervisor, counts } = await supervised({}, (count) => count > 1 && slowStart.promise);
  supervisor.current()!.crash('Crashed.');
  await expect.poll(() => counts.starts).toBe(2);
  const stopped = supervisor.stop();
  slowStart.resolve();
  await stopped;
  expect(counts).toEqual({ starts: 2, stops: 2 });
});
