import { randomBytes } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Access, AccessRequest } from '../../main/identity/access.ts';
import { identityFromSeed } from '../../main/identity/keys.ts';
import { openAccess, signedHeaders } from '../support/access.ts';

const body = '{"text":"你好"}';

function ask(access: Access, headers: AccessRequest['headers'], more: Partial<AccessRequest> = {}) {
  return access.authenticate({ agentId: 'quiz', headers, body, scope: 'agent:write', ...more });
}

const admitted = (id: string) => ({ caller: { id } });
const refused = (gate: string, status: number, body = {}) => ({ refusal: { gate, status, body } });

function setClock(time: number) {
  vi.setSystemTime(time);
  onTestFinished(() => void vi.useRealTimers());
}

test('each gate refuses in the form that Bindu uses', async () => {
  const { access, admit } = await openAccess();
  const [ada, bob] = [await admit('ada'), await admit('bob')];
  const forged = identityFromSeed(ada.id, randomBytes(32));
  const did = (reason: string) => ({
    error: 'Invalid DID signature',
    details: { did_verified: false, reason },
  });

  expect(await ask(access, ada.headers(body))).toMatchObject(admitted(ada.id));
  for (const [headers, expected] of [
    [{}, refused('token', 401, { error: { code: -32009 } })],
    [{ authorization: 'Bearer other' }, refused('token', 401, { error: { code: -32010 } })],
    [{ authorization: `Bearer ${ada.token}x` }, refused('token', 401, { error: { code: -32010 } })],
    [{ authorization: `Bearer ${ada.token}` }, refused('did', 403, did('missing_signature_headers'))],
    [signedHeaders(bob.identity, ada.token, body), refused('did', 403, did('did_mismatch'))],
    [signedHeaders(forged, ada.token, body), refused('signature', 403, did('invalid_signature'))],
    [ada.headers(`${body} `), refused('signature', 403, did('invalid_signature'))],
  ] as const) {
    expect(await ask(access, headers)).toMatchObject(expected);
  }
});

test('a signature holds for 300 s either way, and a token for an hour', async () => {
  const { access, admit } = await openAccess();
  const now = 1_800_000_000;
  setClock(now * 1000);
  const ada = await admit('ada');
  for (const sign of [-1, 1]) {
    expect(await ask(access, ada.headers(body, now + sign * 300))).toMatchObject(admitted(ada.id));
    expect(await ask(access, ada.headers(body, now + sign * 301))).toMatchObject(refused('signature', 403));
  }
  setClock((now + 3600) * 1000);
  expect(await ask(access, ada.headers(body))).toMatchObject(
    refused('token', 401, { error: { code: -32011 } }),
  );
  expect(await access.introspect(ada.token, 'quiz')).toEqual({ active: false });
});

test('scopes and agents limit a caller, and a change reaches tokens already issued', async () => {
  const { access, admit } = await openAccess();
  const ada = await admit('ada', { agentIds: ['quiz'] });
  expect(await ask(access, ada.headers(body), { agentId: 'echo' })).toMatchObject(refused('agent', 403));
  expect(await access.introspect(ada.token, 'echo')).toEqual({ active: false });

  await access.callers.update('ada', { scopes: ['agent:read'] });
  expect(await ask(access, ada.headers(body))).toMatchObject(
    refused('scope', 403, { error: { code: -32013 } }),
  );
  expect(await ask(access, ada.headers(body), { scope: 'agent:read' })).toMatchObject(admitted(ada.id));
  expect(await ask(access, ada.headers(body), { agentId: 'echo' })).toMatchObject(refused('agent', 403));
  expect(await access.introspect(ada.token, 'quiz')).toMatchObject({
    client_id: ada.id,
    scope: 'agent:read',
  });
});

test("removal ends a caller's streams and tokens at once, and nobody else's", async () => {
  const { access, admit } = await openAccess();
  const [ada, bob] = [await admit('ada'), await admit('bob')];
  const open = [await ask(access, ada.headers(body)), await ask(access, bob.headers(body))];

  await access.callers.remove('ada');
  expect(open).toMatchObject([
    { caller: { revoked: { aborted: true } } },
    { caller: { revoked: { aborted: false } } },
  ]);
  expect(await ask(access, ada.headers(body))).toMatchObject(refused('token', 401));
  expect(await access.issuer.clientWithSecret(ada.id, ada.clientSecret)).toBeUndefined();

  await access.callers.add({ name: 'ada', did: ada.id, publicKey: ada.identity.publicKey });
  expect(await ask(access, ada.headers(body))).toMatchObject(refused('token', 401));
});

test('a request under way during a removal is refused or told to end', async () => {
  const { access, admit } = await openAccess();
  const ada = await admit('ada');
  const headers = ada.headers(body);
  const removal = access.callers.remove('ada');
  const requests = [];
  for (let tick = 0; tick < 300; tick++) {
    requests.push(ask(access, headers));
    await Promise.resolve();
  }
  await removal;
  const live = (await Promise.all(requests)).filter(
    (result) => 'caller' in result && !result.caller.revoked.aborted,
  );
  expect(live).toEqual([]);
});

test('a bearer token needs no signature, expires, and can be replaced', async () => {
  const { access } = await openAccess();
  const first = await access.callers.addBearer({ name: 'script', days: 1 });
  const bearer = (token: string) => ask(access, { authorization: `bearer ${token}` });
  expect(await bearer(first.token)).toMatchObject(admitted(first.id));
  expect(await access.issuer.clientWithSecret(first.id, '')).toBeUndefined();

  const second = (await access.callers.reissue('script', 2)) as typeof first;
  expect(await bearer(first.token)).toMatchObject(refused('token', 401));
  expect(await bearer(second.token)).toMatchObject(admitted(first.id));
  setClock(second.expiresAt);
  expect(await bearer(second.token)).toMatchObject(refused('token', 401, { error: { code: -32011 } }));
});

test('the rate limit is per caller, is not spent by forgeries or early checks, and lifts after a minute', async () => {
  const { access, admit } = await openAccess();
  const [ada, bob] = [
    await admit('ada', { requestsPerMinute: 2 }),
    await admit('bob', { requestsPerMinute: 2 }),
  ];
  setClock(Date.now());
  await ask(access, ada.headers('another body'));
  expect(await access.tokenRefusal(ada.headers(body))).toBeUndefined();
  expect(await access.tokenRefusal({})).toMatchObject({ gate: 'token' });
  expect(await ask(access, ada.headers(body))).toMatchObject(admitted(ada.id));
  expect(await ask(access, ada.headers(body))).toMatchObject(admitted(ada.id));
  expect(await ask(access, ada.headers(body))).toMatchObject({
    refusal: { gate: 'rate', status: 429, headers: { 'Retry-After': '60' } },
  });
  expect(await ask(access, bob.headers(body))).toMatchObject(admitted(bob.id));
  setClock(Date.now() + 60_001);
  expect(await ask(access, ada.headers(body))).toMatchObject(admitted(ada.id));
});

test('a state change passes once, even when raced or after a restart, which tokens survive', async () => {
  const before = await openAccess();
  const ada = await before.admit('ada');
  const headers = ada.headers(body);
  const raced = await Promise.all([1, 2, 3].map(() => ask(before.access, headers, { once: 'POST /' })));
  expect(raced.filter((result) => 'caller' in result)).toHaveLength(1);
  await before.database.destroy();

  const { access } = await openAccess(undefined, before.home);
  const padded = { ...headers, 'x-did-timestamp': `0${headers['x-did-timestamp']}` };
  expect(await ask(access, headers, { once: 'POST /' })).toMatchObject(refused('replay', 409));
  expect(await ask(access, padded, { once: 'POST /' })).toMatchObject(refused('replay', 409));
  expect(await ask(access, headers)).toMatchObject(admitted(ada.id));
});

test('the owner is always admitted, and names and DIDs are not given twice', async () => {
  const { access, admit } = await openAccess();
  const { identity, clientId, clientSecret } = await access.ownerCredentials();
  const owner = (await access.issuer.clientWithSecret(clientId, clientSecret))!;
  const token = await access.issuer.issue(owner, owner.scopes);
  expect(await ask(access, signedHeaders(identity, token, body))).toMatchObject(admitted(identity.did));

  const ada = await admit('ada');
  const { publicKey } = identity;
  for (const twin of [{ name: 'ada' }, { name: 'eve', did: ada.id }, { name: 'eve', did: identity.did }]) {
    await expect(access.callers.add({ ...twin, publicKey })).rejects.toMatchObject({ code: 'caller-exists' });
  }
});

test('no secret or token is stored or listed', async () => {
  const { access, admit, home } = await openAccess();
  const ada = await admit('ada');
  const { token } = await access.callers.addBearer({ name: 'script', days: 1 });
  const listed = await access.callers.list();
  expect(listed.map(({ name, tokens }) => [name, tokens.count])).toEqual([
    ['ada', 1],
    ['script', 1],
  ]);
  const stored = readdirSync(home).map((name) => readFileSync(join(home, name), 'latin1'));
  const everything = JSON.stringify([stored, listed]);
  expect(everything).toContain(ada.id);
  for (const secret of [ada.token, ada.clientSecret, token]) expect(everything).not.toContain(secret);
});
