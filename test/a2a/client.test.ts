import { randomBytes } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { connectAgent } from '../../main/a2a/client/agent-client.ts';
import { identityFromSeed } from '../../main/identity/keys.ts';
import { textOf } from '../../main/tasks/task.ts';
import { rpcBody, sending, startEdge, startReceiver, type Json } from '../support/edge.ts';

const say = (text: string) => ({ parts: [{ kind: 'text' as const, text }] });

/** Shows the client a card with only one way in, as another kind of server would. */
function withCard(change: (card: Json) => Json): typeof fetch {
  return async (input, init) => {
    if (!String(input).includes('.well-known')) return fetch(input, init);
    return Response.json(change(await (await fetch(input)).json()));
  };
}

const CARDS = {
  '1.0 JSONRPC': (card: Json) => card,
  '1.0 HTTP+JSON': (card: Json) => ({ ...card, supportedInterfaces: [card.supportedInterfaces[1]] }),
  '0.3 JSONRPC': (card: Json) => ({ ...card, supportedInterfaces: undefined }),
  'bindu JSONRPC': ({ name, capabilities }: Json) => ({
    name,
    capabilities,
    kind: 'agent',
    protocolVersion: '1.0.0',
  }),
};

test.for(Object.entries(CARDS))(
  'it signs, asks, continues, verifies and cancels in %s',
  async ([name, change]) => {
    const { url, admit, runs } = await startEdge({ settings: { auth: 'signed' } });
    const { identity, clientSecret } = await admit('client');
    const credentials = {
      identity,
      clientSecret,
      tokenUrl: name.startsWith('bindu') ? `${url}/oauth2/token` : undefined,
    };
    const client = await connectAgent(url, { credentials, fetch: withCard(change) });
    expect(`${client.profile.dialect} ${client.profile.binding}`).toBe(name);

    const asked = await client.ask(say('ask'));
    expect(asked.status).toMatchObject({ state: 'input-required', message: say('Which one?') });
    const parts = [
      { kind: 'text' as const, text: '蜂 🐝' },
      { kind: 'data' as const, data: { snake_key: [null, 1.5], camelKey: {} } },
      { kind: 'file' as const, file: { bytes: 'aGk=', name: 'a.txt', mimeType: 'text/plain' } },
    ];
    const done = await client.ask({ parts, taskId: asked.id, contextId: asked.contextId });
    expect(done).toMatchObject({
      kind: 'task',
      id: asked.id,
      status: { state: 'completed' },
      artifacts: [
        {
          parts: name.startsWith('bindu')
            ? [{ text: expect.stringMatching(/蜂 🐝.*snake_key.*hi/s) }]
            : parts,
        },
      ],
    });
    expect(client.verify(done)).toBe('verified');

    const slow = await client.send(say('slow'));
    await expect.poll(() => runs.length).toBe(3);
    expect((await client.cancel(slow.id)).status.state).toBe('canceled');
    expect(runs[2]?.signal.aborted).toBe(true);
    await expect(client.get('none')).rejects.toThrow('There is no task none');
  },
);

test('a stream yields the text so far, and then the signed result', async () => {
  const { url, release } = await startEdge();
  const client = await connectAgent(`${url}/.well-known/agent-card.json`);
  const seen = [];
  for await (const task of client.stream(say('slow'))) {
    seen.push([textOf(task.artifacts?.[0]?.parts ?? []), client.verify(task)]);
    if (task.artifacts) release();
  }
  expect(seen).toContainEqual(['one ', 'unsigned']);
  expect(seen).toContainEqual(['one two', 'unsigned']);
  expect(seen.at(-1)).toEqual(['one two', 'verified']);
});

test('a result too large for one event still arrives', async () => {
  const { url } = await startEdge();
  const client = await connectAgent(url);
  const last = (await Array.fromAsync(client.stream(say('x'.repeat(5_000_000))))).at(-1)!;
  expect([last.status.state, client.verify(last)]).toEqual(['completed', 'verified']);
});

test('one token serves until a minute before it expires', async ({ onTestFinished }) => {
  const { url, admit } = await startEdge({ settings: { auth: 'signed' } });
  const { identity, clientSecret } = await admit('client');
  const watched = vi.fn(fetch);
  const tokenRequests = () =>
    watched.mock.calls.filter(([address]) => String(address).endsWith('/token')).length;
  const client = await connectAgent(url, { credentials: { identity, clientSecret }, fetch: watched });
  await Promise.all([client.ask(say('a')), client.ask(say('b'))]);
  expect(tokenRequests()).toBe(1);

  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + 3_545_000);
  await client.ask(say('c'));
  expect(tokenRequests()).toBe(2);
});

test('an exchange shows the signed text, and the gate that refused', async () => {
  const { url, admit } = await startEdge({ settings: { auth: 'signed' } });
  const { identity, clientSecret } = await admit('client');
  const body = rpcBody('message/send', sending('hi'));
  const exchangeAs = async (credentials?: Json) => (await connectAgent(url, { credentials })).exchange(body);

  const { request, response, refusal } = await exchangeAs({ identity, clientSecret });
  expect(JSON.parse(request.signedText!)).toEqual({
    body,
    did: identity.did,
    timestamp: Number(request.headers['x-did-timestamp']),
  });
  expect([JSON.parse(response.body).result.status.state, refusal]).toEqual(['completed', undefined]);

  expect((await exchangeAs()).refusal?.gate).toBe('token');
  const otherKey = identityFromSeed(identity.did, randomBytes(32));
  expect((await exchangeAs({ identity: otherKey, clientSecret })).refusal?.gate).toBe('signature');
  await expect(exchangeAs({ identity, clientSecret: 'wrong' })).rejects.toThrow(
    'client id or secret is wrong',
  );
});

test('an agent whose key is not the pinned one is sent nothing', async () => {
  const { url, agent } = await startEdge();
  const pinnedKey = (await connectAgent(url)).profile.publicKey;
  await expect(connectAgent(url, { pinnedKey })).resolves.toBeDefined();
  agent.identity = identityFromSeed(agent.identity.did, randomBytes(32));
  await expect(connectAgent(url, { pinnedKey })).rejects.toMatchObject({ code: 'key-changed' });
});

test('a bare message counts as a completed task', async () => {
  const server = await startReceiver((request, response, body) => {
    const result = { kind: 'message', messageId: 'm', role: 'agent', ...say('pong') };
    response.end(
      JSON.stringify(
        body ? { jsonrpc: '2.0', id: JSON.parse(body).id, result } : { name: 'Plain', url: server.url },
      ),
    );
  });
  const client = await connectAgent(server.url);
  expect(client.profile.problems).toContain('The card lists no skills.');
  const task = await client.ask(say('ping'));
  expect(task).toMatchObject({ status: { state: 'completed' }, artifacts: [say('pong')] });
  expect(client.verify(task)).toBe('unsigned');
});

test('an address that is no agent is named as such', async () => {
  const { url } = await startReceiver((_, response) => response.end('<html>'));
  await expect(connectAgent(url)).rejects.toMatchObject({ code: 'no-card' });
  await expect(connectAgent('quiz')).rejects.toMatchObject({ code: 'bad-url' });
});
