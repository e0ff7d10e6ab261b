import { expect, test, vi } from 'vitest';
import { textOf } from '../../main/tasks/task.ts';
import { sending, startEdge, type Json } from '../support/edge.ts';

vi.hoisted(() => vi.stubEnv('SKEP_LIMITS', `listedBytes=${2 ** 20}`));

/** Two messages with it fit in one list, and three do not. */
const metadata = { padding: 'x'.repeat(400_000) };

test('a list that has no pages is whole, or else refused', async () => {
  const { rpc, url } = await startEdge();
  const restList = async (query = ''): Promise<Json> => (await fetch(`${url}/v1/tasks${query}`)).json();
  for (const text of ['one', 'two']) await rpc('message/send', sending(text, { metadata }));
  expect((await rpc('tasks/list', {})).result).toHaveLength(2);
  expect(await restList()).toHaveLength(2);

  await rpc('message/send', sending('three', { metadata }));
  const refusal = { message: expect.stringContaining('more than the 1 MiB of one list') };
  expect((await rpc('tasks/list', {})).error).toMatchObject(refusal);
  expect(await restList()).toMatchObject(refusal);
  expect(await restList('?pageSize=2')).toHaveLength(2);
});

test('clearing a context cancels more tasks than one list holds', async () => {
  const { rpc } = await startEdge();
  for (let sent = 0; sent < 5; sent++)
    await rpc('message/send', sending('ask', { metadata, contextId: 'c' }));

  expect((await rpc('contexts/clear', { contextId: 'c' })).result.message).toContain('Tasks deleted: 5.');
  expect((await rpc('tasks/list', {})).result).toEqual([]);
});

test('a task gets every task that it references, or else fails', async () => {
  const { rpc } = await startEdge({
    runner: {
      async run({ earlier }) {
        const asked = (await earlier()).filter(({ role }) => role === 'user');
        const text = asked.map(({ parts }) => textOf(parts)).join(' ');
        return { state: 'completed', parts: [{ kind: 'text', text }] };
      },
    },
  });
  const ids: string[] = [];
  for (const text of ['one', 'two', 'three'])
    ids.push((await rpc('message/send', sending(text, { metadata }))).result.id);
  const sumUp = async (referenceTaskIds: string[]) =>
    (await rpc('message/send', sending('Sum up.', { referenceTaskIds }))).result;

  expect((await sumUp(ids.slice(1))).artifacts[0].parts[0].text).toBe('two three');
  expect((await sumUp(ids)).status).toMatchObject({
    state: 'failed',
    message: { parts: [{ text: expect.stringContaining('referenced tasks hold more than') }] },
  });
});
