import { expect, onTestFinished, test, vi } from 'vitest';
import {
  BeeError,
  ConnectionError,
  TaskError,
  TimeoutError,
  UnauthorizedError,
} from '../../sdk/bee/index.ts';
import { enrol, gate, joinBee, openQueen, postJson, scriptedPeer, specOf } from './support.ts';

test('waiting jobs go by priority, a busy capability holds up no other, and a cancelled one never runs', async () => {
  const { url, queen, dispatch } = await openQueen();
  const { passed, open } = gate();
  const ran: string[] = [];
  await joinBee(url, 'slow', { slow: ({ input }) => (ran.push(input), passed) });
  await joinBee(url, 'quick', { quick: () => 'free' });
  const cancel = new AbortController();
  const jobs = (['normal', 'low', 'normal', 'high'] as const).map((priority, index) =>
    dispatch('slow', `${priority} ${index}`, { priority }),
  );
  const withdrawn = dispatch('slow', 'withdrawn', { priority: 'high' }, cancel.signal);
  expect((await dispatch('quick')).output).toBe('free');
  expect(queen.waiting).toBe(4);
  cancel.abort(new Error('Cancelled.'));
  await expect(withdrawn).rejects.toThrow('Cancelled.');
  open();
  await Promise.all(jobs);
  expect(ran).toEqual(['normal 0', 'high 3', 'normal 2', 'low 1']);
});

test('idle bees take turns', async () => {
  const { url, dispatch } = await openQueen();
  for (const name of ['a', 'b', 'c']) await joinBee(url, name, { work: () => name });
  let turns = '';
  for (let count = 0; count < 6; count++) turns += (await dispatch('work')).output;
  expect(turns).toBe('abcabc');
});

test('progress comes back, and a cancel reaches the handler', async () => {
  const { url, dispatch, updates } = await openQueen();
  let signal: AbortSignal | undefined;
  const { passed } = gate();
  await joinBee(url, 'bee', {
    work: (ctx) => ((signal = ctx.signal), ctx.progress(10), ctx.progress(40, 'Reading'), passed),
  });
  const cancel = new AbortController();
  const job = dispatch('work', null, {}, cancel.signal);
  await expect.poll(() => updates.at(-1)).toEqual({ type: 'progress', text: '40% Reading' });
  cancel.abort(new Error('Cancelled.'));
  await expect(job).rejects.toThrow('Cancelled.');
  await expect.poll(() => signal?.aborted).toBe(true);
});

test('the queen keeps the deadline of a bee that does not, and its place stays taken until it answers', async () => {
  const { url, queen, dispatch } = await openQueen();
  const { passed, open } = gate();
  const stock = await scriptedPeer((path) =>
    path === '/bee/task' ? passed.then(() => ({ output: 1 })) : {},
  );
  await enrol(
    url,
    specOf('stock', ['work'], { runtime: { endpoint: stock.url }, heartbeat: { interval: 60 } }),
  );
  await expect(dispatch('work', null, { timeoutMs: 50 })).rejects.toMatchObject({ code: 'ERR_TIMEOUT' });
  await expect.poll(() => stock.at('/bee/cancel')[0]?.body).toMatchObject({ reason: 'timeout' });
  const next = dispatch('work');
  expect(queen.waiting).toBe(1);
  open();
  expect((await next).output).toBe(1);
});

test('a failed task moves to another bee unless it is final, and never takes a bee offline', async () => {
  const { url, queen, dispatch } = await openQueen();
  const fail = vi.fn(({ input }) =>
    Promise.reject(input === 'bad' ? new BeeError('Bad input.') : new Error('Disk full.')),
  );
  await joinBee(url, 'a', { work: fail });
  for (let count = 0; count < 6; count++) await expect(dispatch('work')).rejects.toThrow('a: Disk full.');
  expect(fail).toHaveBeenCalledTimes(6);
  await joinBee(url, 'b', { work: () => 'done' });
  expect((await dispatch('work')).bee).toBe('b');
  await expect(dispatch('work', 'bad')).rejects.toThrow('a: Bad input.');
  await dispatch('work');
  expect((await dispatch('work')).bee).toBe('b');
  expect(fail).toHaveBeenCalledTimes(8);
  expect(queen.roster.all().map(({ online }) => online)).toEqual([true, true]);
});

test.each([
  [new TaskError('No.'), 'ERR_UNKNOWN', 'a'],
  [new UnauthorizedError('No.'), 'ERR_UNAUTHORIZED', 'a'],
  [new Error('No.'), 'ERR_UNKNOWN', 'ab'],
  [new TimeoutError('No.'), 'ERR_TIMEOUT', 'aabb'],
  [new ConnectionError('No.'), 'ERR_CONNECTION', 'aabb'],
])('a handler that throws %s (%s) runs on %s', async (error, code, expected) => {
  const { url, dispatch } = await openQueen();
  let runs = '';
  for (const name of ['a', 'b']) {
    const work = () => ((runs += name), Promise.reject(error));
    await joinBee(url, name, { work }, { constraints: { retry_max: 1 } });
  }
  await expect(dispatch('work')).rejects.toMatchObject({ code, message: 'a: No.' });
  expect(runs).toBe(expected);
});

test('the task of a lone bee that closes waits for it to come back', async () => {
  const { url, queen, dispatch } = await openQueen();
  const { passed } = gate();
  const work = vi.fn(() => passed);
  const bee = await joinBee(url, 'bee', { work });
  const job = dispatch('work');
  await expect.poll(() => work).toHaveBeenCalled();
  await bee.close();
  await expect.poll(() => queen.waiting).toBe(1);
  await joinBee(url, 'bee', { work: () => 'done' });
  expect((await job).output).toBe('done');
});

test('a bee that breaks off is offline at once, the first cause is kept, and a heartbeat brings it back', async () => {
  const { url, queen, dispatch } = await openQueen({ patienceMs: 50 });
  let isWell = false;
  const stock = await scriptedPeer((_path, _body, request) =>
    isWell ? { output: 1 } : void request.socket.destroy(),
  );
  const spec = specOf('stock', ['work'], { runtime: { endpoint: stock.url }, heartbeat: { interval: 60 } });
  const session_token = await enrol(url, spec);
  const [first, second] = await Promise.allSettled([dispatch('work'), dispatch('work')]);
  expect(first).toMatchObject({
    reason: { message: expect.stringMatching(/^stock: Cannot reach .*socket hang up/) },
  });
  expect(second).toMatchObject({ reason: { code: 'no-bee' } });
  expect(stock.at('/bee/task')).toHaveLength(1);
  isWell = true;
  await postJson(`${url}/colony/heartbeat`, { session_token });
  expect((await dispatch('work')).output).toBe(1);
  expect(queen.roster.all()).toHaveLength(1);
});

test("a silent bee's task moves on; it keeps its id if it restarts, and is forgotten after an hour", async () => {
  const { url, queen, dispatch } = await openQueen();
  const { passed } = gate();
  const frozen = await scriptedPeer(() => passed);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const spec = (name: string, endpoint: string, interval: number) =>
    specOf(name, ['work'], { runtime: { endpoint }, heartbeat: { interval } });
  await enrol(url, spec('frozen', frozen.url, 2));
  const [{ record }] = queen.roster.all();
  const job = dispatch('work');
  await enrol(url, spec('spare', (await scriptedPeer(() => ({ output: 'spare' }))).url, 3600));
  await vi.advanceTimersByTimeAsync(11_000);
  expect((await job).output).toBe('spare');

  await enrol(url, spec('frozen', (await scriptedPeer(() => ({}))).url, 2));
  expect(queen.roster.all().map((member) => member.summary())).toMatchObject([
    { id: record.id, online: true },
    { name: 'spare' },
  ]);
  await vi.advanceTimersByTimeAsync(3_611_000);
  expect(queen.roster.all().map((member) => member.record.name)).toEqual(['spare']);
});
