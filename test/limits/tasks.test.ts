import { expect, onTestFinished, test, type TestContext } from 'vitest';
import { agentSource, projectFolder } from '../code/support.ts';
import { rpc } from '../faults/calls.ts';
import { sending, type Json } from '../support/edge.ts';
import { skillFolder } from '../support/host.ts';
import { startModelServer } from '../support/model-server.ts';
import { FULL, LIMIT, MiB, cappedHost, filled } from './capped.ts';

/** An agent whose model never answers. */
async function stuckAgent(context: TestContext) {
  const model = await startModelServer({ fault: 'hang' });
  onTestFinished(() => model[Symbol.asyncDispose]());
  const host = await cappedHost(context, [skillFolder('stuck', 'prompt')], model.env);
  const submit = (message: object = {}) =>
    rpc(host.url, 'message/send', sending('a', message, { blocking: false }));
  return { ...host, model, submit };
}

test('tasks at once, and the queue', async (context) => {
  const { api, model, submit } = await stuckAgent(context);
  const room = LIMIT.concurrentTasks + LIMIT.queuedTasks;
  const refusals: string[] = [];
  let left = 2 * room;
  const client = async () => {
    while (left-- > 0) refusals.push(...[(await submit()).error?.message ?? []].flat());
  };
  await Promise.all(Array.from({ length: 32 }, client));
  expect(refusals).toEqual(Array(room).fill(expect.stringContaining(`full (${LIMIT.queuedTasks} tasks)`)));
  await expect.poll(() => model.requests.length).toBe(LIMIT.concurrentTasks);
  expect((await api.agents.get.query({ id: 'stuck' })).load).toEqual({
    working: LIMIT.concurrentTasks,
    queued: LIMIT.queuedTasks,
  });
});

test('the input of queued tasks, which also fits after a restart', async (context) => {
  const { api, submit } = await stuckAgent(context);
  await api.agents.update.mutate({ id: 'stuck', settings: { maxConcurrent: 1 } });
  await submit();
  const large = filled('a', LIMIT.requestBytes - 1000);
  const fitting = LIMIT.queuedBytes / LIMIT.requestBytes;
  const refusals: unknown[] = [];
  for (let count = 0; count < 2 * fitting; count++) {
    refusals.push(
      (await submit(count % 2 ? { metadata: { large } } : { parts: [{ kind: 'text', text: large }] })).error
        ?.message,
    );
  }
  const full = expect.stringContaining(`full (${LIMIT.queuedBytes / MiB} MiB)`);
  expect(refusals).toEqual([...Array(fitting).fill(undefined), ...Array(fitting).fill(full)]);
  await api.agents.stop.mutate({ id: 'stuck' });
  const { load } = await api.agents.start.mutate({ id: 'stuck' });
  expect(load.queued + load.working).toBe(fitting);
});

test("a task's running time", async (context) => {
  const { api, url } = await stuckAgent(context);
  const allow = (taskTimeoutSeconds: number) =>
    api.agents.update.mutate({ id: 'stuck', settings: { taskTimeoutSeconds } });
  const week = 7 * 24 * 3600;
  await allow(week);
  await expect(allow(1000 * week)).rejects.toThrow(`${week}`);
  await allow(1);
  const { status } = (await rpc(url, 'message/send', sending('a'))).result;
  expect([status.state, status.message.parts[0].text]).toEqual([
    'failed',
    expect.stringContaining('time limit of 1 s'),
  ]);
});

test.for([
  ['short', 20, 20_000],
  ['long', 100_000, 100],
] as const)('the log of a project that prints %s lines without end', async ([, length, lines], context) => {
  const { api } = await cappedHost(context);
  const source = projectFolder({
    'package.json': JSON.stringify({ name: 'chatty', scripts: { start: 'node agent.mjs' } }),
    'agent.mjs': `${agentSource()}
      for (let line = 0; ; line++) await new Promise((done) => process.stdout.write(\`\${line} \`.padEnd(${length}, 'x') + '\\n', () => setImmediate(done)));`,
  });
  const { id } = await api.code.add.mutate({ source, allowCode: true });
  await api.agents.start.mutate({ id });
  const newest = async () => parseInt((await api.logs.list.query({ source: id, limit: 1 }))[0].text);
  await expect.poll(newest, { timeout: FULL ? 600_000 : 100_000 }).toBeGreaterThan((FULL ? 25 : 1) * lines);
  const kept = await api.logs.list.query({ source: id, limit: 50_000 });
  expect(kept.length).toBeLessThan(30_000);
  expect(Buffer.byteLength(kept.map(({ text }) => text).join(''))).toBeLessThan(18 * MiB);
});

test('large tasks are listed, searched, referenced and deleted a few at a time', async (context) => {
  await using model = await startModelServer('fine');
  const { api, url } = await cappedHost(context, [skillFolder('keeper')], model.env);
  const large = filled('word ', LIMIT.requestBytes / 3);
  const ids: string[] = [];
  // At full size they hold more than the heap.
  while (ids.length < (FULL ? 60 : 6)) {
    ids.push(
      (await rpc(url, 'message/send', sending(`number${ids.length} ${large}`, { contextId: 'one' }))).result
        .id,
    );
  }

  const pages: string[][] = [];
  let pageToken = '';
  do {
    const { result } = await rpc(url, 'ListTasks', { pageToken });
    pages.push(result.tasks.map(({ id }: Json) => id));
    pageToken = result.nextPageToken;
  } while (pageToken);
  expect(pages).toEqual(ids.toReversed().map((id) => [id]));
  expect((await api.tasks.list.query({ search: 'number3' })).tasks).toMatchObject([{ id: ids[3] }]);

  await api.agents.stop.mutate({ id: 'keeper' });
  await api.agents.update.mutate({ id: 'keeper', settings: { runner: 'prompt' } });
  const again = (await api.agents.start.mutate({ id: 'keeper' })).url!;
  const { result } = await rpc(
    again,
    'message/send',
    sending('Sum up.', { contextId: 'one', referenceTaskIds: ids.slice(0, 1) }),
  );
  expect(result.artifacts[0].parts[0].text).toBe('fine');

  await rpc(again, 'contexts/clear', { contextId: 'one' });
  expect((await api.tasks.list.query({ agentId: 'keeper' })).tasks).toEqual([]);
});
