import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { agentHandler, CORE_CALLER } from '../../main/bindu/callback.ts';
import { connectGrpc, serveGrpc } from '../../main/bindu/grpc.ts';
import { serveHydra } from '../../main/bindu/hydra.ts';
import type { Runner } from '../../main/tasks/runner.ts';
import { textOf } from '../../main/tasks/task.ts';
import { startEngine } from '../support/engine.ts';

const CAPABILITIES = { name: 'n', description: 'd', version: '1', supportsStreaming: true, skills: [] };

/** Pauses on "ask"; otherwise says all that it can see. */
const runner: Runner = {
  async run({ messages, earlier }, { emit, signal }) {
    const texts = [...(await earlier()), ...messages].map(({ parts }) => textOf(parts));
    const text = texts.at(-1);
    if (text === 'ask') return { state: 'input-required', prompt: 'what?' };
    if (text === 'refuse') return { state: 'rejected', prompt: 'Not my job.' };
    if (text === 'hang') await once(signal, 'abort');
    if (text === 'huge')
      return { state: 'completed', parts: [{ kind: 'text', text: '大'.repeat(1_500_000) }] };
    for (const piece of texts) emit({ type: 'text', text: piece });
    return { state: 'completed', parts: [{ kind: 'text', text: texts.join('+') }] };
  },
};

const transcript = (...texts: string[]) => ({
  messages: texts.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content })),
});

async function serveCallback() {
  const { engine, store } = await startEngine({ runner });
  const server = await serveGrpc('AgentHandler', agentHandler(engine, CAPABILITIES), '127.0.0.1:0');
  const client = connectGrpc('AgentHandler', server.address);
  onTestFinished(() => [client, server].forEach((end) => end.close()));
  const states = async () => (await engine.list(CORE_CALLER, {}, { limit: 10 })).map(({ state }) => state);
  const say = async (...texts: string[]) => (await client.HandleMessages(transcript(...texts))).content;
  return { client, states, say, store };
}

test('it answers all four calls', async () => {
  const { client, say, states } = await serveCallback();
  expect(await client.GetCapabilities({})).toEqual(CAPABILITIES);
  expect(await client.HealthCheck({})).toMatchObject({ healthy: true });
  expect(await say('one')).toBe('one');
  const responses = await Array.fromAsync(client.HandleMessagesStream(transcript('one', 'one', 'two')));
  expect(responses.map(({ content, isFinal }) => [content, isFinal]).at(-1)).toEqual(['one+one+two', true]);
  expect(
    responses
      .slice(0, -1)
      .map(({ content }) => content)
      .join(''),
  ).toBe('oneonetwo');
  expect(await states()).toEqual(['completed', 'completed']);
});

test('an answer continues the paused task', async () => {
  const { client, say, states } = await serveCallback();
  expect(await client.HandleMessages(transcript('ask'))).toMatchObject({
    state: 'input-required',
    prompt: 'what?',
  });
  await say('ask', 'what?', 'ask');
  expect(await say('ask', 'what?', 'ask', 'what?', 'this')).toBe('ask+what?+ask+what?+this');
  expect(await states()).toEqual(['completed']);
});

test("two callers who pause on the same words never see each other's history", async () => {
  const { say } = await serveCallback();
  await say('secret');
  await say('secret', 'secret', 'ask');
  await say('ask');
  expect(await say('ask', 'what?', 'second')).toBe('ask+what?+second');
  expect(await say('secret', 'secret', 'ask', 'what?', 'first')).toBe('secret+secret+ask+what?+first');
});

test('a conversation goes on when a task that it quotes has been deleted', async () => {
  const { say, store } = await serveCallback();
  await say('hello');
  expect(await store.deleteFinishedBefore(Date.now() + 1)).toBe(1);
  expect(await say('hello', 'hello', 'more')).toBe('more');
  await say('hello');
  expect(await say('hello', 'hello', 'again')).toBe('hello+hello+again');
});

test('a refusal and a result that the core cannot take are errors that say so', async () => {
  const { say } = await serveCallback();
  await expect(say('refuse')).rejects.toThrow('Not my job.');
  await expect(say('huge')).rejects.toThrow('limit of 4 MiB');
});

test('a task is cancelled when its core goes away', async () => {
  const { client, states } = await serveCallback();
  const leaving = new AbortController();
  const call = client.HandleMessages(transcript('hang'), { signal: leaving.signal }).catch(String);
  await expect.poll(states).toEqual(['working']);
  leaving.abort();
  await call;
  await expect.poll(states).toEqual(['canceled']);
});

test('the Hydra stand-in answers only under its secret path', async () => {
  const hydra = await serveHydra({
    introspect: async () => ({ active: true }),
    publicKeyOf: async () => 'key',
  });
  onTestFinished(hydra.close);
  const statuses = (base: string) =>
    Promise.all([
      fetch(`${base}/admin/clients/did:bindu:a:b:c`).then(({ status }) => status),
      fetch(`${base}/admin/oauth2/introspect`, { method: 'POST', body: 'token=t' }).then(
        ({ status }) => status,
      ),
    ]);
  expect(await statuses(hydra.url)).toEqual([200, 200]);
  expect(await statuses(new URL(hydra.url).origin)).toEqual([404, 404]);
});
