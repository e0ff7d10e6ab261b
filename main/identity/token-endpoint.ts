import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import getRawBody from 'raw-body';
import type { Access } from './access.ts';
import { scopesIn } from './caller.ts';
import { type Issuer, TOKEN_LIFETIME_SECONDS } from './issuer.ts';

export const TOKEN_PATH = '/oauth2/token';
const FORM_BYTES = 8 * 1024;

interface Reply {
  status: number;
  body: object;
  headers?: Record<string, string>;
}

function failure(status: number, error: string, description: string, headers?: Reply['headers']): Reply {
  return { status, body: { error, error_description: description }, headers };
}

/** The client's id and secret, from HTTP Basic or else from the form. */
function credentialsIn({ headers }: IncomingMessage, form: URLSearchParams): [id: string, secret: string] {
  const basic = /^Basic +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  if (!basic) return [form.get('client_id') ?? '', form.get('client_secret') ?? ''];
  // Many clients leave a DID's colons unescaped. A secret has none, so the last colon divides the two.
  const pair = Buffer.from(basic, 'base64').toString();
  const colon = pair.lastIndexOf(':');
  return [unescape(pair.slice(0, colon)), unescape(pair.slice(colon + 1))];
}

function invalidClient({ headers }: IncomingMessage): Reply {
  return failure(
    401,
    'invalid_client',
    'The client id or secret is wrong, or the caller was removed.',
    headers.authorization ? { 'WWW-Authenticate': 'Basic realm="skep"' } : undefined,
  );
}

async function exchange(issuer: Issuer, request: IncomingMessage): Promise<Reply> {
  if (request.method !== 'POST') return failure(405, 'invalid_request', 'Use POST.', { Allow: 'POST' });
  const body = await getRawBody(request, { limit: FORM_BYTES }).catch(() => undefined);
  if (!body) {
    return failure(413, 'invalid_request', `Send a form of at most ${FORM_BYTES} bytes.`, {
      Connection: 'close',
    });
  }
  const form = new URLSearchParams(body.toString());
  if (form.get('grant_type') !== 'client_credentials') {
    const error = form.has('grant_type') ? 'unsupported_grant_type' : 'invalid_request';
    return failure(400, error, 'Send a URL-encoded form with grant_type=client_credentials.');
  }
  const credentials = credentialsIn(request, form);
  const client = await issuer.clientWithSecret(...credentials);
  if (!client) return invalidClient(request);
  // Bindu's clients also ask for "openid offline". Scopes that the caller lacks are left out, as RFC 6749 allows.
  const asked = form.get('scope');
  const scopes = asked ? scopesIn(asked).filter((scope) => client.scopes.includes(scope)) : client.scopes;
  if (scopes.length === 0) {
    return failure(400, 'invalid_scope', `This caller may ask for: ${client.scopes.join(' ')}.`);
  }
  const token = await issuer.issue(client, scopes);
  // Replacing a secret deletes the tokens that are stored by then, which this one may not have been.
  if (!(await issuer.clientWithSecret(...credentials))) return invalidClient(request);
  return {
    status: 200,
    body: {
      access_token: token,
      token_type: 'bearer',
      expires_in: TOKEN_LIFETIME_SECONDS,
      scope: scopes.join(' '),
    },
  };
}

/** OAuth2's client-credentials grant (RFC 6749, section 4.4). The handler reads the body itself and never rejects. */
export function tokenEndpoint({
  issuer,
}: Pick<Access, 'issuer'>): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  return async (request, response) => {
    const { status, headers, body } = await exchange(issuer, request).catch(() =>
      failure(503, 'temporarily_unavailable', "The host's database cannot be used. Try again later."),
    );
    response.writeHead(status, {
      'Content-Type': 'application/json',
      'Cache-Control': 'no-store',
      ...headers,
    });
    response.end(JSON.stringify(body));
  };
}
