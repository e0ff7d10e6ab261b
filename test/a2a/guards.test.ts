import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseJson } from '../../main/a2a/json.ts';
import { binduSending, rpcBody, sending, startEdge, type Json } from '../support/edge.ts';

const SIGNED = { settings: { auth: 'signed' as const } };
const webhook = { id: 'w', url: 'http://127.0.0.1:1/' };
const v1Sending = () => ({
  message: { messageId: crypto.randomUUID(), role: 'ROLE_USER', parts: [{ text: 'x' }] },
});

/** Every way to name a task, with whether it changes anything. */
const callsOn = (id: string): [method: string, params: object, writes: boolean][] => [
  ['message/send', sending('x', { taskId: id }), true],
  ['message/stream', sending('x', { referenceTaskIds: [id] }), true],
  ['SendMessage', { message: { ...v1Sending().message, taskId: id } }, true],
  ['SendStreamingMessage', { message: { ...v1Sending().message, taskId: id } }, true],
  ['tasks/get', { id }, false],
  ['tasks/get', { taskId: id }, false],
  ['GetTask', { id }, false],
  ['tasks/resubscribe', { id }, false],
  ['SubscribeToTask', { id }, false],
  ['tasks/cancel', { id }, true],
  ['tasks/cancel', { taskId: id }, true],
  ['CancelTask', { id }, true],
  ['tasks/feedback', { taskId: id, feedback: 'x' }, true],
  ['contexts/clear', { contextId: id }, true],
  ['tasks/pushNotificationConfig/set', { taskId: id, pushNotificationConfig: webhook }, true],
  ['tasks/pushNotificationConfig/get', { id }, false],
  ['tasks/pushNotificationConfig/list', { id }, false],
  ['tasks/pushNotificationConfig/delete', { id, pushNotificationConfigId: 'w' }, true],
  ['CreateTaskPushNotificationConfig', { taskId: id, ...webhook }, true],
  ['GetTaskPushNotificationConfig', { taskId: id, id: 'w' }, false],
  ['ListTaskPushNotificationConfigs', { taskId: id }, false],
  ['DeleteTaskPushNotificationConfig', { taskId: id, id: 'w' }, true],
];

const v03Sending = (message: object = {}) => ({
  message: { messageId: crypto.randomUUID(), role: 'ROLE_USER', content: [{ text: 'x' }], ...message },
});

/** The same for 0.3's HTTP+JSON, where all but a GET and a subscription change something. */
const v03CallsOn = (id: string): [verb: string, path: string, body?: object][] => [
  ['POST', '/v1/message:send', v03Sending({ taskId: id })],
  ['POST', '/v1/message:stream', v03Sending({ taskId: id })],
  ['GET', `/v1/tasks/${id}`],
  ['GET', `/v1/tasks/${id}:subscribe`],
  ['POST', `/v1/tasks/${id}:subscribe`],
  ['POST', `/v1/tasks/${id}:cancel`],
  ['POST', `/v1/tasks/${id}/pushNotificationConfigs`, { pushNotificationConfig: webhook }],
  ['GET', `/v1/tasks/${id}/pushNotificationConfigs`],
  ['GET', `/v1/tasks/${id}/pushNotificationConfigs/w`],
  ['DELETE', `/v1/tasks/${id}/pushNotificationConfigs/w`],
];

describe("0.3's HTTP+JSON", () => {
  test.for(v03CallsOn('t'))('guards %s %s', async ([method, path, params]) => {
    const { url, rpc, admit, runs } = await startEdge(SIGNED);
    const [alice, bob] = [await admit('alice'), await admit('bob')];
    const reader = await admit('reader', { scopes: ['agent:read'] });
    await rpc('message/send', binduSending('ask', { taskId: 't' }, { blocking: true }), alice);
    const body = params && JSON.stringify(params);
    const send = (headers: object) =>
      fetch(url + path, { method, body, headers: { 'content-type': 'application/json', ...headers } });
    const writes = method !== 'GET' && !path.endsWith(':subscribe');

    expect((await send({})).status).toBe(401);
    expect((await send(alice.headers('another body'))).status).toBe(403);
    expect((await send({ ...alice.headers(body ?? ''), origin: 'https://page.test' })).status).toBe(403);
    expect((await send(reader.headers(body ?? ''))).status).toBe(writes ? 403 : 404);
    expect(await (await send(bob.headers(body ?? ''))).json()).toMatchObject({ code: -32001 });
    expect((await rpc('tasks/get', { id: 't' }, alice)).result.status.state).toBe('input-required');
    expect(runs).toHaveLength(1);
  });

  test('refuses a body that is mislabelled or too large, and a private file or webhook', async () => {
    const { url, post, runs } = await startEdge({ settings: { maxRequestBytes: 2000 } });
    const send = async (params: object, headers = {}) => {
      const response = await post(JSON.stringify(params), headers, '/v1/message:send');
      return [response.status, ((await response.json()) as Json).message];
    };
    const isPrivate = [400, expect.stringContaining('private')];
    expect((await send(v03Sending(), { 'content-type': 'text/plain' }))[0]).toBe(415);
    expect((await send(v03Sending({ content: [{ text: 'x'.repeat(3000) }] })))[0]).toBe(413);
    expect(await send(v03Sending({ content: [{ file: { fileWithUri: url } }] }))).toEqual(isPrivate);
    expect(await send({ ...v03Sending(), configuration: { pushNotification: { url } } })).toEqual(isPrivate);
    expect(runs).toEqual([]);
  });
});

describe('a signed agent', () => {
  test('answers no method, in any binding, without a token and a signature', async () => {
    const { url, rpc, post, admit, runs } = await startEdge(SIGNED);
    const caller = await admit('caller');
    const others = ['tasks/list', 'ListTasks', 'contexts/list', 'GetExtendedAgentCard', 'nonsense'];
    for (const [method, params] of [...callsOn('t'), ...others.map((name) => [name, {}] as const)]) {
      expect(await rpc(method, params)).toMatchObject({ status: 401, error: { code: -32009 } });
      expect((await rpc(method, params, { headers: () => caller.headers('another body') })).status).toBe(403);
    }
    for (const path of ['/message:send', '/message:stream', '/tasks/t:cancel', '/tasks/t:subscribe']) {
      expect((await post(JSON.stringify(v1Sending()), {}, path)).status).toBe(401);
    }
    for (const path of [
      '/tasks',
      '/tasks/t',
      '/tasks/t/pushNotificationConfigs',
      '/extendedAgentCard',
      '/v1/tasks',
      '/v1/card',
    ]) {
      expect((await fetch(url + path)).status).toBe(401);
    }
    expect((await post('{')).status).toBe(401);
    expect(runs).toEqual([]);
  });

  test('lets a reader change nothing', async () => {
    const { rpc, admit, runs } = await startEdge(SIGNED);
    const reader = await admit('reader', { scopes: ['agent:read'] });
    for (const [method, params, writes] of callsOn('t')) {
      expect([method, (await rpc(method, params, reader)).error.code]).toEqual([
        method,
        writes ? -32013 : -32001,
      ]);
    }
    expect(runs).toEqual([]);
  });

  test("keeps each caller from another's tasks", async () => {
    const { rpc, admit, runs } = await startEdge(SIGNED);
    const [alice, bob] = [await admit('alice'), await admit('bob')];
    await rpc(
      'message/send',
      binduSending('ask', { taskId: 't', contextId: 't' }, { blocking: true }),
      alice,
    );
    for (const [method, params] of callsOn('t')) {
      expect([method, (await rpc(method, params, bob)).error.code]).toEqual([method, -32001]);
    }
    for (const list of ['tasks/list', 'contexts/list']) expect((await rpc(list, {}, bob)).result).toEqual([]);
    expect(runs).toHaveLength(1);

    // The same ids in Bindu's dialect begin a task of Bob's own.
    await rpc('message/send', binduSending('mine', { taskId: 't', contextId: 't' }, { blocking: true }), bob);
    expect([runs[1]?.messages.length, await runs[1]?.earlier()]).toEqual([1, []]);
    expect((await rpc('tasks/get', { id: 't' }, alice)).result.status.state).toBe('input-required');
  });

  test('runs no replayed request twice, even once its task is deleted and the agent restarted', async () => {
    const { post, admit, runs, restart } = await startEdge(SIGNED);
    const caller = await admit('caller');
    const recorded = (method: string, params: object) => {
      const body = rpcBody(method, params);
      const headers = { ...caller.headers(body), connection: 'close' };
      return async (): Promise<Json> => (await post(body, headers)).json();
    };
    const send = recorded('message/send', sending('hello', { contextId: 'c' }));
    const clear = recorded('contexts/clear', { contextId: 'c' });
    expect((await send()).result.id).toBe((await send()).result.id);
    expect(await clear()).toHaveProperty('result');
    await restart();
    expect((await clear()).error.data.gate).toBe('replay');
    expect((await send()).error.message).toContain('has already run');
    expect(runs).toHaveLength(1);
  });

  test('knows a replay under another spelling of its address, and takes no change from a query', async () => {
    const { post, rpc, admit } = await startEdge(SIGNED);
    const caller = await admit('caller');
    const start = async () => (await rpc('message/send', sending('ask'), caller)).result.id as string;
    const [id, other] = [await start(), await start()];

    const body = rpcBody('tasks/feedback', { taskId: id, feedback: 'Good.' });
    const signed = caller.headers(body);
    expect((await post(body, signed)).status).toBe(200);
    expect((await post(body, signed, '/?again')).status).toBe(409);

    const empty = caller.headers('');
    const webhook = await post('', empty, `/tasks/${id}/pushNotificationConfigs?url=http://127.0.0.1/`);
    expect(((await webhook.json()) as Json).error.message).toMatch(/^url: /);
    expect((await post('', empty, `/tasks/${id}:cancel`)).status).toBe(200);
    const respelled = await post('', empty, `/tasks/${id.replace('-', '%2D')}:cancel`);
    expect(((await respelled.json()) as Json).error.data.gate).toBe('replay');
    const inV03 = await post('', empty, `/v1/tasks/${id}:cancel`);
    expect(((await inV03.json()) as Json).error.data.gate).toBe('replay');
    expect((await post('', empty, `/tasks/${other}:cancel`)).status).toBe(200);
  });

  test("ends a caller's stream the moment it is removed", async () => {
    const { post, admit, access } = await startEdge(SIGNED);
    const caller = await admit('caller');
    const body = rpcBody('message/stream', sending('slow'));
    const read = (await post(body, caller.headers(body))).text();
    await Promise.all([expect(read).rejects.toThrow('terminated'), access.callers.remove(caller.id)]);
  });

  test("refuses a caller past its rate, and a stranger's large body before it arrives", async () => {
    const { url, rpc, admit, runs } = await startEdge(SIGNED);
    const caller = await admit('caller', { requestsPerMinute: 1 });
    await rpc('tasks/list', {}, caller);
    expect((await rpc('message/send', sending('x'), caller)).status).toBe(429);
    expect((await headersOnly(url, { 'content-length': '1000000' })).statusCode).toBe(401);
    expect(runs).toEqual([]);
  });
});

async function headersOnly(url: string, headers: Record<string, string>) {
  const outgoing = request(url, { method: 'POST', headers });
  outgoing.flushHeaders();
  const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
  outgoing.destroy();
  return response;
}

describe('an open agent', () => {
  const body = () => rpcBody('message/send', sending('x'));

  test('cannot be driven by a web page', async () => {
    const { url, port, post, runs } = await startEdge();
    expect((await post(body(), { origin: 'https://page.test' })).status).toBe(403);
    expect((await post(body(), { origin: 'null' })).status).toBe(403);
    expect((await post(body(), { 'content-type': 'text/plain' })).status).toBe(415);
    expect((await post(body(), { 'content-type': 'text/plain; application/json' })).status).toBe(415);
    for (const host of [`page.test:${port}`, 'localhost.page.test', '127.0.0.1.page.test']) {
      expect((await headersOnly(url, { host })).statusCode).toBe(403);
    }
    expect(runs).toEqual([]);
  });

  test('serves the origins that its owner lists', async () => {
    const origin = 'http://localhost:5173';
    const { url, post } = await startEdge({ settings: { corsOrigins: [`${origin}/`] } });
    const preflight = await fetch(url, {
      method: 'OPTIONS',
      headers: { origin, 'access-control-request-headers': 'content-type' },
    });
    expect([preflight.status, preflight.headers.get('access-control-allow-headers')]).toEqual([
      204,
      'content-type',
    ]);
    const response = await post(body(), { origin });
    expect([response.status, response.headers.get('access-control-allow-origin')]).toEqual([200, origin]);
  });

  test('never faces other computers', async () => {
    for (const settings of [{ host: '0.0.0.0' }, { publicUrl: 'https://agent.test' }]) {
      await expect(startEdge({ settings })).rejects.toMatchObject({ code: 'open-beyond-loopback' });
    }
    const { agent, post, runs } = await startEdge();
    agent.settings.publicUrl = 'https://agent.test';
    expect([(await post(body())).status, runs]).toEqual([401, []]);
  });
});

describe('limits', () => {
  test('a large body is refused, whether or not it states its size', async () => {
    const { url, rpc, runs } = await startEdge({ settings: { maxRequestBytes: 2000 } });
    const params = sending('x'.repeat(3_000_000));
    expect(await rpc('message/send', params)).toMatchObject({
      status: 413,
      error: { message: expect.stringContaining('2,000 bytes') },
    });
    const chunked = request(url, { method: 'POST' });
    chunked.write(rpcBody('message/send', params));
    const [response] = (await once(chunked.end(), 'response')) as [IncomingMessage];
    expect([response.statusCode, await text(response)]).toEqual([413, expect.stringContaining('limit')]);
    expect(runs).toEqual([]);
  });

  test('deep JSON is refused, and brackets in strings do not count', async () => {
    const { rpc, runs } = await startEdge();
    const nested = (depth: number, inner = '') => '['.repeat(depth) + inner + ']'.repeat(depth);
    const metadata = { deep: JSON.parse(nested(100)) };
    expect((await rpc('message/send', sending('x', { metadata }))).error.message).toContain('100 deep');
    expect(runs).toEqual([]);
    await fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'[]{}"\\é') }), (string) => {
        const [fits, tooDeep] = [99, 100].map((depth) => `[${JSON.stringify(string)},${nested(depth)}]`);
        expect(parseJson(Buffer.from(fits!))).toEqual(JSON.parse(fits!));
        expect(() => parseJson(Buffer.from(tooDeep!))).toThrow('100 deep');
      }),
    );
  });

  test('a message of very many parts is refused', async () => {
    const { rpc, runs } = await startEdge();
    const parts = Array.from({ length: 1001 }, () => ({ kind: 'text', text: '' }));
    expect([(await rpc('message/send', sending('', { parts }))).error.message, runs]).toEqual([
      expect.stringContaining('1000'),
      [],
    ]);
  });

  test('a full queue is a 503', async () => {
    const { rpc, runs } = await startEdge({ limits: { concurrency: 1, queued: 1 } });
    const send = () => rpc('message/send', sending('slow', {}, { blocking: false }));
    await send();
    await expect.poll(() => runs.length).toBe(1);
    await send();
    expect(await send()).toMatchObject({ status: 503, error: { message: expect.stringContaining('queue') } });
    expect(runs).toHaveLength(1);
  });

  test('a reader that stalls holds up neither the task nor memory, and later misses nothing', async () => {
    const chunks = 2000;
    const { url, engine, agent } = await startEdge({
      runner: {
        async run(_, { emit }) {
          for (let index = 0; index < chunks; index++)
            emit({ type: 'data', data: { index, filler: 'x'.repeat(20_000) } });
          return { state: 'completed', parts: [] };
        },
      },
    });
    let eventsRead = 0;
    const eventsAfter = agent.taskStore.eventsAfter.bind(agent.taskStore);
    agent.taskStore.eventsAfter = async (...query) => {
      const events = await eventsAfter(...query);
      eventsRead += events.length;
      return events;
    };
    const outgoing = request(url, { method: 'POST', headers: { 'content-type': 'application/json' } });
    const [response] = (await once(outgoing.end(rpcBody('message/stream', sending('x'))), 'response')) as [
      IncomingMessage,
    ];
    await expect.poll(() => engine.count('anonymous', { states: ['completed'] })).toBe(1);
    await fetch(`${url}/health`);
    expect(eventsRead).toBeLessThan(chunks / 2);
    expect((await text(response)).match(/"index":/g)).toHaveLength(chunks);
  });
});
