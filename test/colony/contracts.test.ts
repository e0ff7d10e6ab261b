// The control plane as peers depend on it. `npm run test:contracts` runs this file alone.
import * as fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { isCompatible } from '../../main/colony/contract.ts';
import { endpointOf } from '../../main/colony/queen/door.ts';
import { EndpointGuard, authHeaders, hmac } from '../../main/colony/signing.ts';
import { endpointAuthSchema } from '../../main/colony/spec.ts';
import { partsOf, valueOf } from '../../main/colony/values.ts';
import { SIGNED, TOKEN, enrol, joinMessage, loneBee, makeBee, openQueen, postJson } from './support.ts';
import { scriptedPeer, scriptedQueen, specOf } from './support.ts';

const stockSpec = (endpoint: string, more = {}) =>
  specOf('stock', ['echo'], { runtime: { endpoint }, ...more });
const clockAt = (now: number) => vi.useFakeTimers({ toFake: ['Date'], now });
afterEach(() => void vi.useRealTimers());

describe('signatures, against values recorded from colony-bee-sdk 1.2.2', () => {
  const NOW = 1768465800000;
  const auth = endpointAuthSchema.parse({
    type: 'hmac',
    secret: 'endpoint-secret-ü蜂',
    hmac: { nonce_ttl_seconds: 1 },
  });

  test.each([
    ['2026-01-15T08:30:00.000Z', '93ed4c453f11b9fdf3022d3ab69e0763202dc049dbfcb8fe0fd0ddc74c024b09'],
    ['00112233445566778899aabbccddeeff', 'fa8472e9c87140b18100224fb7fdcdbdc6454b459ca3bf74c8eb8aa7ddf083b7'],
  ])('the handshake signs %s', (message, signature) => {
    expect(hmac('test-colony-token', message)).toBe(signature);
  });

  test.each([
    [
      '/bee/task',
      '{"task":{"task_id":"t1","capability":"echo","input":"héllo 蜂"}}',
      '1768465800',
      'nonce-0001',
      '003c111f45ed67a9cec725520e1107c3f1faafa4f5dae46ce8b129f0ee9b5663',
    ],
    [
      '/bee/cancel?trace=1',
      '{"task_id":"t1","reason":"timeout"}',
      '1768465800000',
      'nonce-0002',
      '2ef258f60b95d13f3e4dceb5f93ee21d3ab5d81cb1545f2a9712842bfa66bb30',
    ],
    [
      '/bee/cancel',
      '',
      '2026-01-15T08:30:00.000Z',
      'nonce-0003',
      '23d14efa43deb017eb25ad47c35f2c8fbf5c40822df5aff6834fbea844425bf9',
    ],
  ])('a request to %s is admitted once', (url, body, time, nonce, signature) => {
    clockAt(NOW);
    const request = { method: 'POST', url, body };
    const headers = authHeaders(auth, request, time, nonce);
    expect(headers).toEqual({
      authorization: `HMAC ${signature}`,
      'x-bee-timestamp': time,
      'x-bee-nonce': nonce,
    });
    const guard = new EndpointGuard(auth);
    expect(guard.admits(headers, { ...request, body: `${body} ` })).toBe(false);
    expect(guard.admits(headers, request)).toBe(true);
    expect(guard.admits(headers, request)).toBe(false);
  });

  test('no replay passes at any later time, however short the TTL and however many requests follow', () => {
    const request = { method: 'POST', url: '/bee/task', body: '{}' };
    const replay = (skewMs: number, laterMs: number) => {
      clockAt(NOW);
      const guard = new EndpointGuard(auth);
      const headers = authHeaders(auth, request, String(NOW + skewMs));
      expect(guard.admits(headers, request)).toBe(Math.abs(skewMs) <= 300_000);
      vi.setSystemTime(NOW + laterMs);
      for (let count = 0; count < 70; count++) guard.admits(authHeaders(auth, request), request);
      if (skewMs <= 300_000) expect(guard.admits(headers, request)).toBe(false);
    };
    fc.assert(fc.property(fc.integer({ min: -400_000, max: 400_000 }), fc.nat(700_000), replay), { seed: 1 });
  });
});

describe('contract versions', () => {
  test('none or a strict 1.x.y is compatible', () => {
    expect([undefined, '', '1.0.0', '1.7.12'].map(isCompatible)).not.toContain(false);
    expect(['1.0', '0.9.0', '2.0.0', '1.0.0-rc1', 1].map(isCompatible)).not.toContain(true);
  });

  test('a bee refuses a queen of another version', async () => {
    const queen = await scriptedQueen((verb) =>
      verb === 'join' ? { nonce: 'n', contract_version: '2.0.0' } : undefined,
    );
    await expect(makeBee({ echo: () => 1 }).join(queen.url, TOKEN)).rejects.toThrow(
      '"2.0.0" is not supported',
    );
  });

  test('a bee refuses a task of another version, and a queen such a bee', async () => {
    const handler = vi.fn();
    const { url } = await loneBee({ echo: handler });
    const refused = await postJson(`${url}/bee/task`, {
      contract_version: '2.0.0',
      task: { capability: 'echo' },
    });
    expect(refused).toMatchObject({ status: 400, body: { expected_major: '1' } });
    expect(handler).not.toHaveBeenCalled();
    const join = { ...joinMessage(stockSpec(url)), contract: { version: '2.0.0' } };
    expect((await postJson(`${(await openQueen()).url}/colony/join`, join)).status).toBe(400);
  });
});

describe("a bee's side", () => {
  test('it joins in four steps without sending the token, beats, and says goodbye', async () => {
    const { bee, queen } = await loneBee({ echo: () => 1 });
    const [{ body: join }] = queen.at('/colony/join');
    expect(join).toMatchObject({ signature: hmac(TOKEN, join.timestamp), contract: { version: '1.0.0' } });
    expect(JSON.stringify(join)).not.toContain(TOKEN);
    expect(queen.at('/colony/verify')[0].body.signed_nonce).toBe(hmac(TOKEN, 'a'.repeat(32)));
    await expect
      .poll(() => queen.at('/colony/heartbeat')[0]?.body)
      .toEqual({
        session_token: 'sess_1',
        status: 'idle',
        load: 0,
        active_tasks: 0,
        queue_depth: 0,
        contract_version: '1.0.0',
      });
    await bee.leave();
    expect(queen.at('/colony/leave')[0].body.session_token).toBe('sess_1');
  });

  test('a result echoes the trace, and a failure has a status that the stock queen reads', async () => {
    const { url, assign } = await loneBee({
      echo: ({ input }) => input,
      fail: () => Promise.reject(new Error('No.')),
    });
    const { body } = await postJson(`${url}/bee/task`, {
      request_id: 'r',
      task: { task_id: 't', name: 'echo', input: 5 },
    });
    expect(body).toMatchObject({ status: 'success', task_id: 't', output: 5, contract_version: '1.0.0' });
    expect(body).toMatchObject({ request_id: 'r', session_id: 'unknown', agent_id: 'agent_1' });
    expect(await assign('fail')).toMatchObject({
      status: 503,
      body: { status: 'failure', error: { code: 'ERR_UNKNOWN', message: 'No.', retryable: true } },
    });
    expect(await assign('other')).toMatchObject({ status: 422, body: { error: { code: 'ERR_NO_HANDLER' } } });
  });

  test.each(['hmac', 'bearer'] as const)('with %s auth, only a request that has it runs', async (type) => {
    const handler = vi.fn();
    const auth = { type, secret: 'right' };
    const { url } = await loneBee({ echo: handler }, { security: { endpoint_auth: auth } });
    const body = JSON.stringify({ task: { capability: 'echo', input: '蜂'.repeat(300_000) } });
    const signed = (secret: string) =>
      authHeaders({ type, secret }, { method: 'POST', url: '/bee/task', body });
    const send = async (headers = {}) => (await postJson(`${url}/bee/task`, body, { headers })).status;
    expect(await send(signed('wrong'))).toBe(401);
    expect((await postJson(`${url}/bee/cancel`, { task_id: 't' })).status).toBe(401);
    expect(handler).not.toHaveBeenCalled();
    const headers = signed('right');
    expect([await send(headers), await send(headers)]).toEqual([200, type === 'hmac' ? 401 : 200]);
    expect(handler.mock.calls[0][0].input).toBe('蜂'.repeat(300_000));
  });

  test('bad JSON and web pages are refused', async () => {
    const handler = vi.fn();
    const { url, assign } = await loneBee({ echo: handler });
    expect((await postJson(`${url}/bee/task`, '{')).status).toBe(400);
    expect((await assign('echo', 1, { task: { constraints: { timeout: -1 } } })).status).toBe(400);
    expect((await assign('echo', 1, { init: { headers: { origin: 'https://example.com' } } })).status).toBe(
      403,
    );
    expect(handler).not.toHaveBeenCalled();
  });
});

describe("a queen's side", () => {
  test('a wrong, stale or replayed join gets no challenge, but a twin of the same millisecond does', async () => {
    const { url, queen } = await openQueen();
    const join = async (message: object) => (await postJson(`${url}/colony/join`, message)).status;
    const spec = stockSpec('http://127.0.0.1:1');
    clockAt(Date.now());
    expect(await join(joinMessage(spec, undefined, 'wrong'))).toBe(401);
    expect(await join(joinMessage(spec, new Date(Date.now() - 301_000).toISOString()))).toBe(401);
    const first = joinMessage(spec);
    expect([await join(first), await join(first)]).toEqual([200, 401]);
    expect(await join({ ...first, spec: stockSpec('http://127.0.0.1:2') })).toBe(200);
    vi.setSystemTime(Date.now() + 6000);
    expect(await join({ ...first, spec: stockSpec('http://127.0.0.1:3') })).toBe(401);
    expect(queen.roster.all()).toEqual([]);
  });

  test('a challenge needs the token, and works once', async () => {
    const { url, queen } = await openQueen();
    const { nonce } = (await postJson(`${url}/colony/join`, joinMessage(stockSpec('http://127.0.0.1:1'))))
      .body;
    const verify = async (token: string) =>
      (await postJson(`${url}/colony/verify`, { nonce, signed_nonce: hmac(token, nonce) })).status;
    expect([await verify('wrong'), await verify(TOKEN), await verify(TOKEN)]).toEqual([401, 200, 401]);
    expect(queen.roster.all()).toHaveLength(1);
  });

  test('an update changes what a bee offers, but not who or where it is', async () => {
    const { url, queen } = await openQueen();
    const session_token = await enrol(url, stockSpec('http://127.0.0.1:1'));
    const update = (patch: object) => postJson(`${url}/colony/update`, { session_token, patch });
    expect((await update({ endpoint: 'http://127.0.0.1:2' })).status).toBe(400);
    const { body } = await update({ capabilities: ['new'], constraints: { max_concurrent: 3 } });
    expect(body.updated_fields).toEqual(['capabilities', 'constraints']);
    expect(queen.roster.all()[0].summary()).toMatchObject({
      endpoint: 'http://127.0.0.1:1',
      capabilities: ['new'],
      slots: 3,
      description: '',
    });
  });

  test('bad requests get a 4xx with the reason', async () => {
    const { url } = await openQueen();
    const answers = await Promise.all([
      postJson(`${url}/colony/join`, '{'),
      postJson(`${url}/colony/leave`, ''),
      postJson(`${url}/colony/join`, joinMessage({ identity: { role: 'drone' } })),
      postJson(`${url}/colony/heartbeat`, { session_token: 'made up' }),
      postJson(`${url}/admin/agents`, {}),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([400, 400, 400, 401, 404]);
    expect(answers[2].body.error).toMatchObject({
      code: 'ERR_VALIDATION',
      message: expect.stringContaining('identity.role'),
    });
  });

  test.each([
    ['http://127.0.0.1:4000', '127.0.0.1', 'http://127.0.0.1:4000'],
    ['http://127.0.0.1:4000', '::ffff:192.0.2.7', 'http://192.0.2.7:4000'],
    ['http://127.0.0.1:4000', '2001:db8::7', 'http://[2001:db8::7]:4000'],
    ['http://198.51.100.1:4000/elsewhere', '192.0.2.7', 'http://192.0.2.7:4000'],
  ])('a bee that advertises %s from %s is called at %s', (endpoint, source, expected) => {
    expect(endpointOf({ runtime: { endpoint } } as never, source)).toBe(expected);
  });

  test("a dispatch is signed and ASCII, and a stock bee's answers are read whatever their status", async () => {
    const { url, dispatch } = await openQueen();
    const stock = await scriptedPeer((_path, { task }) => task.input.reply);
    await enrol(url, stockSpec(stock.url, SIGNED));
    const reply = (value: object) => dispatch('echo', { reply: value });
    expect((await reply({ status: 'success', output: '蜂' })).output).toBe('蜂');
    const [{ raw, headers }] = stock.at('/bee/task');
    expect(Math.max(...raw)).toBeLessThan(128);
    const guard = new EndpointGuard(endpointAuthSchema.parse(SIGNED.security.endpoint_auth));
    expect(guard.admits(headers, { method: 'POST', url: '/bee/task', body: raw })).toBe(true);
    await expect(
      reply({ status: 'failure', error: { code: 'ENOENT', message: 'No file.' } }),
    ).rejects.toMatchObject({
      code: 'ENOENT',
      message: 'stock: No file.',
    });
    expect((await reply({ status: 'shipped', parcel: 7, task_id: 't' })).output).toEqual({
      status: 'shipped',
      parcel: 7,
    });
    expect(new Set(stock.at('/bee/task').map(({ body }) => body.task.task_id)).size).toBe(3);
  });
});

test('any JSON value comes back from message parts as it went in', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => void expect(valueOf(partsOf(value))).toEqual(value)),
    { seed: 1 },
  );
});
