import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { expect, test } from 'vitest';
import { identityFromSeed } from '../../main/identity/keys.ts';
import { rpc } from '../faults/calls.ts';
import { signedHeaders } from '../support/access.ts';
import { rpcBody, sending, startReceiver, type Json } from '../support/edge.ts';
import { skillFolder } from '../support/host.ts';
import { FULL, LIMIT, MiB, cappedHost, counted, filled, repeated } from './capped.ts';

const headers = { 'content-type': 'application/json' };
const FAR_PAST_ANY_MEMORY = 2 ** 40;
const endless = () => Readable.from(repeated(Buffer.alloc(MiB, ' '), FAR_PAST_ANY_MEMORY));

/** The task's state, or why there is none. */
const outcomeOf = (reply: Json): string => reply.error?.message ?? reply.result.status.state;
const send = async (url: string, message: object) =>
  outcomeOf(await rpc(url, 'message/send', sending('a', message)));
const postBody = async (url: string, body: string, more = {}) =>
  (await fetch(url, { method: 'POST', headers: { ...headers, ...more }, body })).json();
/** For JSON that is too deep or too large to be built as a value. */
const sendData = async (url: string, json: string) =>
  outcomeOf(
    await postBody(
      url,
      rpcBody('message/send', sending('', { parts: [{ kind: 'data', data: { a: 'HERE' } }] })).replace(
        '"HERE"',
        json,
      ),
    ),
  );

async function postEndlessly(url: string, more = {}) {
  const upload = request(url, { method: 'POST', headers: { ...headers, ...more } });
  pipeline(endless(), upload).catch(() => undefined);
  const [response] = (await once(upload, 'response')) as [IncomingMessage];
  return text(response).finally(() => upload.destroy());
}

test('a request body', async (context) => {
  const { url } = await cappedHost(context);
  const room = LIMIT.requestBytes - 1000;
  for (const unit of ['word ', '蜜蜂']) {
    const { result } = await rpc(url, 'message/send', sending(filled(unit, room)));
    expect(result.artifacts[0].parts[0].text === filled(unit, room)).toBe(true);
  }
  expect(await send(url, { [filled('_a', room)]: 1 })).toBe('completed');
  const limit = `limit of ${counted(LIMIT.requestBytes)} bytes`;
  expect(await postEndlessly(url)).toContain(limit);
  expect(await postEndlessly(url, { 'content-length': FAR_PAST_ANY_MEMORY })).toContain(limit);
});

test('JSON nesting, keys and values', async (context) => {
  const { url } = await cappedHost(context);
  const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
  expect(await sendData(url, nested(LIMIT.jsonDepth - 6))).toBe('completed');
  expect(await sendData(url, nested(LIMIT.requestBytes / 2 - 1000))).toContain(`${LIMIT.jsonDepth} deep`);

  const keys = Array.from({ length: LIMIT.jsonItems / 2 - 50 }, (_, index) => `"${index.toString(36)}k":1`);
  expect(await sendData(url, `{${keys.join()}}`)).toBe('completed');
  for (const unit of ['{"a":1},', '0,', '[],']) {
    expect(await sendData(url, `[${filled(unit, LIMIT.requestBytes - 1000)}0]`)).toContain(
      `${counted(LIMIT.jsonItems)} keys and values`,
    );
  }
});

test("a message's parts, references and ids", async (context) => {
  const { url } = await cappedHost(context);
  const parts = (length: number, text = '') => ({
    parts: Array.from({ length }, () => ({ kind: 'text', text })),
  });
  expect(await send(url, parts(1000, filled('a', LIMIT.requestBytes / 1000 - 50)))).toBe('completed');
  expect(await send(url, parts(LIMIT.jsonItems / 6))).toMatch(/parts: .*1000/);

  const { result } = await rpc(url, 'message/send', sending('a'));
  const references = (length: number) => ({
    referenceTaskIds: Array.from({ length }, (_, index) => (index < 100 ? result.id : 'a')),
  });
  expect(await send(url, references(100))).toBe('completed');
  expect(await send(url, references(LIMIT.jsonItems - 100))).toMatch(/referenceTaskIds: .*100/);

  expect(await send(url, { messageId: 'a'.repeat(256) })).toBe('completed');
  expect(await send(url, { messageId: filled('a', LIMIT.requestBytes - 1000) })).toMatch(/messageId: .*256/);
});

test('linked files and webhooks', async (context) => {
  const { url: files } = await startReceiver(({ url }, response) =>
    url === '/endless'
      ? pipeline(endless(), response).catch(() => undefined)
      : response.write(Buffer.alloc(LIMIT.requestBytes / 2)),
  );
  const { url, api } = await cappedHost(context);
  await api.agents.update.mutate({ id: 'echo', settings: { allowPrivateAddresses: true } });
  const linking = (...paths: string[]) => ({
    parts: paths.map((path) => ({ kind: 'file', file: { uri: files + path } })),
  });
  expect(await send(url, linking('/half', '/half'))).toBe('completed');
  expect(await send(url, linking('/endless'))).toContain(`limit of ${counted(LIMIT.requestBytes)} bytes`);
  expect(await send(url, linking('/half', '/half', '/half'))).toContain(
    `limit of ${counted(LIMIT.requestBytes)} bytes`,
  );

  const { url: hook } = await startReceiver();
  const { result } = await rpc(url, 'message/send', sending('a'));
  const setHook = () =>
    rpc(url, 'tasks/pushNotificationConfig/set', {
      taskId: result.id,
      pushNotificationConfig: { id: randomUUID(), url: hook },
    });
  const refusals = (await Promise.all(Array.from({ length: 50 }, setHook))).flatMap(
    ({ error }) => error?.message ?? [],
  );
  expect(refusals).toEqual(Array(40).fill(expect.stringContaining('10 webhooks')));
});

if (FULL)
  test('the time to fetch linked files', async (context) => {
    const { url: files } = await startReceiver((_, response) => once(response, 'close'));
    const { url, api } = await cappedHost(context);
    await api.agents.update.mutate({ id: 'echo', settings: { allowPrivateAddresses: true } });
    expect(await send(url, { parts: [{ kind: 'file', file: { uri: files } }] })).toContain('60 s');
  });

test('a negotiation summary, and a body on a route that needs no token', async (context) => {
  const route = `${(await cappedHost(context)).url}/agent/negotiation`;
  const ask = (summary: number, details = 0) =>
    postBody(
      route,
      JSON.stringify({ task_summary: filled('echo ', summary), task_details: filled('more ', details) }),
    );
  expect(await ask(LIMIT.negotiationSummaryChars, MiB - 11_000)).toHaveProperty('score');
  expect(JSON.stringify(await ask(MiB - 100))).toContain(`${LIMIT.negotiationSummaryChars} characters`);
  expect(await postEndlessly(route)).toContain(`limit of ${counted(MiB)} bytes`);
});

test("a remote agent's card", async (context) => {
  const { url, api } = await cappedHost(context);
  const card = (await (await fetch(`${url}/.well-known/agent-card.json`)).json()) as Json;
  const large = await startReceiver(({ url: path }, response) => {
    const description = filled('a', LIMIT.definitionBytes - 1000);
    if (path!.endsWith('card.json'))
      response.write(JSON.stringify({ name: card.name, skills: [], url: large.url, description }));
  });
  const vast = await startReceiver((_, response) => pipeline(endless(), response).catch(() => undefined));
  expect(await api.remote.add.mutate({ url: large.url })).toMatchObject({ name: card.name });
  await expect(api.remote.add.mutate({ url: vast.url })).rejects.toThrow(
    `limit of ${counted(LIMIT.definitionBytes)} bytes`,
  );
});

test("a remote agent's reply", async (context) => {
  const { api } = await cappedHost(context);
  let data: () => Iterable<string> | Readable = () => [];
  const remote = await startReceiver(async ({ url: path }, response, body) => {
    if (path!.endsWith('card.json'))
      response.write(JSON.stringify({ name: 'far', skills: [], url: remote.url }));
    if (!body) return;
    const parts = [{ kind: 'data', data: { a: 'HERE' } }];
    const result = {
      kind: 'task',
      id: 'a',
      contextId: 'a',
      status: { state: 'completed' },
      artifacts: [{ artifactId: 'a', parts }],
    };
    const [start, end] = JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(body).id, result }).split('"HERE"');
    response.write(start);
    await pipeline(data(), response, { end: false }).then(
      () => response.write(end),
      () => undefined,
    );
  });
  const call = () => api.remote.send.mutate({ target: remote.url, parts: [{ kind: 'text', text: 'a' }] });
  const room = 4 * LIMIT.requestBytes;
  data = () => [`"${filled('a', room - 1000)}"`];
  expect((await call()).task.status.state).toBe('completed');
  data = () => [`[${filled('{},', room - 1000)}0]`];
  await expect(call()).rejects.toThrow(`${counted(4 * LIMIT.jsonItems)} keys and values`);
  data = endless;
  await expect(call()).rejects.toThrow(`limit of ${counted(room)} bytes`);
});

test("a model's reply", async (context) => {
  const event = `data: ${JSON.stringify({ choices: [{ delta: { content: filled('word ', 10_000) } }] })}\n\n`;
  const model = await startReceiver((_, response, body) => {
    response.setHeader('content-type', 'text/event-stream');
    return (
      body && pipeline(repeated(Buffer.from(event), FAR_PAST_ANY_MEMORY), response).catch(() => undefined)
    );
  });
  const { url } = await cappedHost(context, [skillFolder('endless', 'prompt')], {
    SKEP_MODEL_URL: model.url,
    SKEP_MODEL: 'a',
  });
  const { status } = (await rpc(url, 'message/send', sending('a'))).result;
  expect(status.message.parts[0].text).toContain(`limit of ${counted(4 * LIMIT.requestBytes)} bytes`);
});

test("a signed request's size, its distance from the clock, and its caller's rate", async (context) => {
  const { api } = await cappedHost(context);
  await api.agents.duplicate.mutate({ id: 'echo' });
  const url = (await api.agents.start.mutate({ id: 'echo-2' })).url!;
  const key = identityFromSeed('', Buffer.alloc(32, 1));
  const grant: Json = await api.identity.callers.add.mutate({
    name: 'caller',
    publicKey: key.publicKey,
    requestsPerMinute: 20,
  });
  const form = new URLSearchParams({
    grant_type: 'client_credentials',
    client_id: grant.did,
    client_secret: grant.clientSecret,
  });
  const { access_token } = (await (
    await fetch(grant.tokenUrl, { method: 'POST', body: form })
  ).json()) as Json;
  async function sendSigned(words: string, secondsAhead = 0) {
    const body = rpcBody('message/send', sending(words));
    const timestamp = Math.floor(Date.now() / 1000) + secondsAhead;
    const reply: Json = await postBody(
      url,
      body,
      signedHeaders({ ...key, did: grant.did }, access_token, body, timestamp),
    );
    return reply.result?.status.state ?? JSON.stringify(reply);
  }
  expect(await sendSigned(filled('蜜蜂', LIMIT.requestBytes - 1000), 300)).toBe('completed');
  expect(await sendSigned('a', 1e9)).toContain('300 s is the limit');
  const outcomes = await Promise.all(Array.from({ length: 100 }, () => sendSigned('a')));
  expect(
    new Set(outcomes.map((each) => /completed|limited to 20 requests a minute/.exec(each)?.[0])),
  ).toEqual(new Set(['completed', 'limited to 20 requests a minute']));
});
