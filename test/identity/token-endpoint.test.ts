import { expect, test, vi } from 'vitest';
import { tokenEndpoint } from '../../main/identity/token-endpoint.ts';
import { openAccess } from '../support/access.ts';
import { serveHttp } from './serve-http.ts';

async function setUp() {
  const { access, admit } = await openAccess();
  const url = await serveHttp(tokenEndpoint(access));
  const ada = await admit('ada', { scopes: ['agent:read'] });
  async function post(fields: Record<string, string>, headers = {}) {
    const body = new URLSearchParams({ grant_type: 'client_credentials', ...fields });
    const response = await fetch(url, { method: 'POST', body, headers });
    return {
      status: response.status,
      cache: response.headers.get('cache-control'),
      ...(await response.json()),
    };
  }
  return { access, url, ada, post, credentials: { client_id: ada.id, client_secret: ada.clientSecret } };
}

test("a token has the scopes that were asked for and are the caller's", async () => {
  const { access, ada, post, credentials } = await setUp();
  const reply = await post({ ...credentials, scope: 'openid offline agent:read agent:write' });
  expect(reply).toMatchObject({
    status: 200,
    cache: 'no-store',
    token_type: 'bearer',
    expires_in: 3600,
    scope: 'agent:read',
  });

  await access.callers.update('ada', { scopes: ['agent:read', 'agent:write'] });
  expect(await access.introspect(reply.access_token, 'quiz')).toMatchObject({
    sub: ada.id,
    scope: 'agent:read',
  });
  expect(await post(credentials)).toMatchObject({ scope: 'agent:read agent:write' });
});

test("HTTP Basic works, whether or not the DID's colons are escaped", async () => {
  const { ada, post } = await setUp();
  for (const id of [ada.id, encodeURIComponent(ada.id)]) {
    expect(await post({}, { authorization: `Basic ${btoa(`${id}:${ada.clientSecret}`)}` })).toMatchObject({
      status: 200,
    });
  }
});

test('a bad request gets the error that RFC 6749 names, and no token', async () => {
  const { access, url, post, credentials } = await setUp();
  for (const [fields, status, error] of [
    [{}, 401, 'invalid_client'],
    [{ ...credentials, client_secret: 'wrong' }, 401, 'invalid_client'],
    [{ ...credentials, client_id: 'did:bindu:other' }, 401, 'invalid_client'],
    [{ ...credentials, grant_type: 'password' }, 400, 'unsupported_grant_type'],
    [{ ...credentials, scope: 'agent:write' }, 400, 'invalid_scope'],
    [{ ...credentials, padding: 'x'.repeat(10_000) }, 413, 'invalid_request'],
  ] as const) {
    expect(await post(fields)).toMatchObject({ status, error });
  }
  expect(await post({}, { authorization: 'Basic %%%' })).toMatchObject({ status: 401 });
  expect((await fetch(url)).status).toBe(405);
  expect(await access.callers.list()).toMatchObject([{ tokens: { count: 1 } }]);
});

test('a secret that is replaced during its exchange gets no token', async () => {
  const { access, post, credentials } = await setUp();
  const issue = access.issuer.issue.bind(access.issuer);
  vi.spyOn(access.issuer, 'issue').mockImplementationOnce(async (client, scopes) => {
    await access.callers.reissue('ada', 1);
    return issue(client, scopes);
  });
  expect(await post(credentials)).toMatchObject({ status: 401, error: 'invalid_client' });
});
