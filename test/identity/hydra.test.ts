import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import type { HydraSettings } from '../../main/identity/hydra.ts';
import type { Identity } from '../../main/identity/identity.ts';
import { identityFromSeed } from '../../main/identity/keys.ts';
import { openAccess, signedHeaders } from '../support/access.ts';
import { serveHttp } from './serve-http.ts';

const carol = identityFromSeed('did:bindu:team:carol:1', randomBytes(32));

/** A host that trusts a stand-in for the two routes of Hydra's admin API that Skep calls. */
async function setUp(changes: Partial<HydraSettings> = {}) {
  const hydra = {
    tokens: new Map<string, object>(),
    keys: new Map<string, string>(),
    asked: [] as string[],
    down: false,
  };
  const adminUrl = await serveHttp(async (request, response) => {
    if (hydra.down) return void response.writeHead(503).end();
    if (request.url === '/admin/oauth2/introspect') {
      const token = new URLSearchParams(await text(request)).get('token')!;
      hydra.asked.push(token);
      return void response.end(JSON.stringify(hydra.tokens.get(token) ?? { active: false }));
    }
    const id = decodeURIComponent(request.url!.replace('/admin/clients/', ''));
    response.end(JSON.stringify({ client_id: id, metadata: { public_key: hydra.keys.get(id) } }));
  });
  const { access, admit, identities } = await openAccess();
  const settings = { adminUrl, allowUnsigned: false, agentIds: null, requestsPerMinute: null, ...changes };
  await access.setHydra(settings);

  function issue({ did, publicKey }: { did: string; publicKey?: string }, claims = {}) {
    const token = `ory_at_${randomBytes(8).toString('hex')}`;
    const exp = Math.floor(Date.now() / 1000) + 3600;
    hydra.tokens.set(token, { active: true, client_id: did, sub: did, scope: 'agent:read', exp, ...claims });
    if (publicKey) hydra.keys.set(did, publicKey);
    return token;
  }
  const ask = (identity: Identity, token: string, more = {}) =>
    access.authenticate({ agentId: 'quiz', headers: signedHeaders(identity, token, ''), body: '', ...more });
  return { hydra, access, admit, identities, settings, issue, ask };
}

const refusedAt = (gate: string) => ({ refusal: { gate } });

test("Hydra's token and registered key admit a caller, until Hydra revokes the token", async () => {
  const { hydra, issue, ask } = await setUp({ agentIds: ['quiz'] });
  expect(await ask(carol, issue({ did: carol.did }))).toMatchObject(refusedAt('key'));
  const token = issue(carol);
  expect(await ask(carol, token)).toMatchObject({ caller: { id: carol.did } });
  expect(await ask(carol, token, { scope: 'agent:write' })).toMatchObject(refusedAt('scope'));
  expect(await ask(carol, token, { agentId: 'echo' })).toMatchObject(refusedAt('agent'));
  hydra.tokens.delete(token);
  expect(await ask(carol, token)).toMatchObject(refusedAt('token'));
});

test("refresh tokens, users' tokens and clients without a DID are refused", async () => {
  const { access, settings, issue, ask } = await setUp();
  const unsigned = issue({ did: 'reporting' });
  for (const token of [
    issue(carol, { token_use: 'refresh_token' }),
    issue(carol, { sub: 'a user' }),
    unsigned,
  ]) {
    expect(await ask(carol, token)).toMatchObject(refusedAt('token'));
  }
  await access.setHydra({ ...settings, allowUnsigned: true });
  expect(await ask(carol, unsigned)).toMatchObject({ caller: { id: 'hydra:reporting' } });
});

test('Hydra cannot give the owner another key, or let a removed caller back in', async () => {
  const { access, admit, identities, issue, ask } = await setUp();
  const claimant = { ...carol, did: (await identities.owner()).did };
  expect(await ask(claimant, issue(claimant))).toMatchObject(refusedAt('signature'));

  const { identity } = await admit('ada');
  const token = issue(identity);
  expect(await ask(identity, token)).toMatchObject({ caller: { name: 'ada' } });
  await access.callers.remove('ada');
  expect(await ask(identity, token)).toMatchObject(refusedAt('token'));
});

test("while Hydra is down its callers are refused; the host's own never depend on it or reach it", async () => {
  const { hydra, access, admit, settings, issue, ask } = await setUp();
  const ada = await admit('ada');
  await ask(ada.identity, ada.token);
  expect(hydra.asked).not.toContain(ada.token);

  hydra.down = true;
  expect(await ask(carol, issue(carol))).toMatchObject({
    refusal: { status: 401, reason: expect.stringMatching(/cannot be reached/) },
  });
  expect(await ask(ada.identity, ada.token)).toMatchObject({ caller: { id: ada.id } });
  await expect(access.setHydra(settings)).rejects.toThrow(/HTTP 503/);
});

test("turning Hydra off ends its callers' streams", async () => {
  const { access, issue, ask } = await setUp();
  const token = issue(carol);
  const open = await ask(carol, token);
  await access.setHydra(null);
  expect(open).toMatchObject({ caller: { revoked: { aborted: true } } });
  expect(await ask(carol, token)).toMatchObject(refusedAt('token'));
});
