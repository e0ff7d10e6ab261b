import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { connectGrpc, type Implementation, serveGrpc } from '../../main/bindu/grpc.ts';

async function clientOf(calls: Partial<Implementation<'AgentHandler'>>) {
  const server = await serveGrpc('AgentHandler', calls as Implementation<'AgentHandler'>, '127.0.0.1:0');
  const client = connectGrpc('AgentHandler', server.address);
  onTestFinished(() => [client, server].forEach((end) => end.close()));
  return client;
}

test('a call carries text and metadata, and fields left out arrive empty', async () => {
  const client = await clientOf({
    HandleMessages: ({ messages, taskId }, { metadata }) => ({
      content: `${messages[0].content}|${taskId}|${metadata.token}`,
    }),
  });
  const messages = [{ role: 'user', content: '你好' }];
  expect(await client.HandleMessages({ messages }, { metadata: { token: 't' } })).toEqual({
    content: '你好||t',
    state: '',
    prompt: '',
    isFinal: false,
    metadata: {},
  });
});

test('a thrown error reaches the caller, however long its message', async () => {
  const client = await clientOf({ HealthCheck: () => Promise.reject(new Error('坏了😀'.repeat(9000))) });
  await expect(client.HealthCheck({})).rejects.toMatchObject({ details: expect.stringMatching(/^坏了😀/) });
});

test('a stream ends with its error', async () => {
  const client = await clientOf({
    async *HandleMessagesStream() {
      yield { content: 'a' };
      throw new Error('Broke.');
    },
  });
  await expect(Array.fromAsync(client.HandleMessagesStream({}))).rejects.toMatchObject({ details: 'Broke.' });
});

test('a reader that leaves a stream cancels the work', async () => {
  let cancelled = false;
  const client = await clientOf({
    async *HandleMessagesStream(_request, { signal }) {
      yield { content: 'a' };
      await once(signal, 'abort');
      cancelled = true;
    },
  });
  for await (const { content } of client.HandleMessagesStream({})) if (content === 'a') break;
  await expect.poll(() => cancelled).toBe(true);
});
