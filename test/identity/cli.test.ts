import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Identity } from '../../main/identity/identity.ts';
import { identityFromSeed } from '../../main/identity/keys.ts';
import { signedHeaders } from '../support/access.ts';
import { serveSkep, skep } from '../support/cli.ts';
import { ECHO_SKILL } from '../support/host.ts';
import { startKeyring } from '../support/keyring.ts';
import { scratchFolder } from '../support/scratch.ts';
import { sendMessage } from './send-message.ts';

const serveEcho = (env = {}) => serveSkep([ECHO_SKILL, '--port', '0'], env);

async function json(result: ReturnType<typeof skep>) {
  const { code, stdout, stderr } = await result;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout);
}

async function failure(result: ReturnType<typeof skep>) {
  const { code, stdout, stderr } = await result;
  expect({ code, stdout, lines: stderr.trim().split('\n').length }).toEqual({
    code: 1,
    stdout: '',
    lines: 1,
  });
  return stderr;
}

const signedBy = (identity: Identity, token: string) => (body: string) =>
  signedHeaders(identity, token, body);

test('a caller is admitted, limited and revoked from the command line', async () => {
  const {
    run,
    agents: [agent],
  } = await serveEcho();
  const key = identityFromSeed('', randomBytes(32));
  const added = await json(run('callers', 'add', 'ada', '--public-key', key.publicKey, '--json'));
  expect(Object.keys(added)).toEqual(['did', 'clientSecret', 'tokenUrl']);

  const form = { grant_type: 'client_credentials', client_id: added.did, client_secret: added.clientSecret };
  const reply = await fetch(added.tokenUrl, { method: 'POST', body: new URLSearchParams(form) });
  const asAda = signedBy({ ...key, did: added.did }, (await reply.json()).access_token);
  expect(await sendMessage(agent.url!, asAda)).toMatchObject({
    status: 200,
    result: { status: { state: 'completed' } },
  });

  await run('callers', 'set', 'ada', '--scope', 'agent:read', '--agent', agent.name, '--rate-limit', '600');
  expect((await run('callers', 'list')).stdout).toMatch(/ada +agent:read +echo +600\/min +1 +did:bindu:/);
  expect(await sendMessage(agent.url!, asAda)).toMatchObject({ status: 403, error: { code: -32013 } });

  await run('callers', 'remove', 'ada');
  expect(await sendMessage(agent.url!, asAda)).toMatchObject({ status: 401, error: { code: -32010 } });
  expect(await json(run('tasks', '--json'))).toHaveLength(1);
});

test('a bearer token works until it is reissued', async () => {
  const { run, agents } = await serveEcho();
  const first = await json(run('callers', 'add', 'inspector', '--bearer', '--json'));
  const call = ({ token }: typeof first) =>
    sendMessage(agents[0].url!, () => ({ authorization: `Bearer ${token}` }));
  expect(await call(first)).toMatchObject({ status: 200 });
  const second = await json(run('callers', 'reissue', 'inspector', '--json'));
  expect([await call(first), await call(second)]).toMatchObject([{ status: 401 }, { status: 200 }]);
});

test('a mistaken caller is refused in one line, and nobody is admitted', async () => {
  const { run } = await serveEcho();
  expect(await failure(run('callers', 'add', 'ada'))).toMatch(/--public-key, or --bearer/);
  expect(await failure(run('callers', 'add', 'ada', '--public-key', '0OIl'))).toMatch(
    /not an Ed25519 public key/,
  );
  expect(await failure(run('callers', 'add', 'ada', '--bearer', '--agent', 'ehco'))).toMatch(
    /no agent named "ehco"/,
  );
  expect(await failure(run('callers', 'add', 'ada', '--bearer', '--scope', 'admin'))).toMatch(/agent:read/);
  expect(await failure(run('callers', 'remove', 'ada'))).toMatch(/No caller is named "ada"/);
  expect(await json(run('callers', 'list', '--json'))).toEqual([]);
});

test("an agent's identity moves to another host, from a file that Windows saved again", async () => {
  const [here, there] = await Promise.all([serveEcho(), serveEcho()]);
  const file = join(scratchFolder(), 'echo.json');
  const exportEcho = () =>
    skep(['identity', 'export', file, '--agent', 'echo', '--json'], here.env, 'correct horse\n');
  const rotated = await json(here.run('identity', 'rotate', '--agent', 'echo', '--json'));
  await json(exportEcho());
  expect(await failure(exportEcho())).toMatch(/already exists/);
  expect(await failure(skep(['identity', 'import', file], here.env, 'correct horse'))).toMatch(
    /belongs to the agent "echo"/,
  );

  writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`, 'utf16le');
  await json(skep(['identity', 'import', file, '--agent', 'echo', '--json'], there.env, 'correct horse\r\n'));
  for (const { agents } of [here, there]) {
    const resolved = await fetch(new URL(`/did/resolve?did=${rotated.did}`, agents[0].url));
    expect(await resolved.json()).toMatchObject({ authentication: [{ publicKeyBase58: rotated.publicKey }] });
  }
});

test('a locked host starts its agents once it is given the passphrase', async () => {
  const first = await serveEcho({ SKEP_PASSPHRASE: 'correct horse' });
  await json(skep(['identity', 'protect', 'passphrase', '--json'], first.env, 'battery staple'));
  await first.kill();
  const { env, api } = await serveSkep([], { SKEP_HOME: first.home, SKEP_PASSPHRASE: undefined });
  expect(await failure(skep(['identity', 'unlock'], env, 'correct horse'))).toMatch(/does not open/);
  expect(await api.agents.list.query()).not.toMatchObject([{ state: 'running' }]);

  await json(skep(['identity', 'unlock', '--json'], env, 'battery staple'));
  await expect
    .poll(() => api.agents.list.query())
    .toMatchObject([{ state: 'running', did: first.agents[0].did }]);
});

test('with a keychain, a host keeps its identities across a restart and asks for nothing', async (context) => {
  const keyring = await startKeyring(context);
  const first = await serveEcho({ ...keyring.env, SKEP_PASSPHRASE: undefined });
  const identity = await first.api.identity.get.query({ agent: 'echo' });
  await first.kill();

  const { api } = await serveEcho(first.env);
  expect(await api.identity.vault.status.query()).toMatchObject({ backend: 'keychain', locked: false });
  expect(await api.identity.get.query({ agent: 'echo' })).toEqual(identity);
  expect(keyring.secrets()).toHaveLength(1);
});
