import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { withBodyLimit } from '../http.ts';
import { unreachable } from '../outbound.ts';

const REPLY_BYTES = 2 ** 20;
const RENEW_EARLY_MS = 60_000;
const TOKEN_TIMEOUT_MS = 15_000;

const grantSchema = z.object({ access_token: z.string(), expires_in: z.number().default(3600) });
const denialSchema = z.object({ error: z.string(), error_description: z.string().optional() });

export interface TokenRequest {
  tokenUrl: string;
  clientId: string;
  clientSecret: string;
}

interface Token {
  value: string;
  renewAt: number;
}

async function requestToken(
  { tokenUrl, clientId, clientSecret }: TokenRequest,
  fetcher: typeof fetch,
): Promise<Token> {
  const form = {
    grant_type: 'client_credentials',
    client_id: clientId,
    client_secret: clientSecret,
    scope: 'agent:read agent:write',
  };
  const init = {
    method: 'POST',
    body: new URLSearchParams(form),
    redirect: 'error',
    signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS),
  } as const;
  const response = await fetcher(tokenUrl, init).catch((error) =>
    Promise.reject(unreachable(tokenUrl, error)),
  );
  const reply: unknown = await withBodyLimit(response, REPLY_BYTES, 'The token')
    .json()
    .catch(() => undefined);
  const grant = grantSchema.safeParse(reply).data;
  if (grant)
    return { value: grant.access_token, renewAt: Date.now() + grant.expires_in * 1000 - RENEW_EARLY_MS };
  const denial = denialSchema.safeParse(reply).data;
  const reason = denial?.error_description ?? denial?.error ?? `HTTP ${response.status}.`;
  throw new SkepError(
    'no-token',
    `${tokenUrl} gave no token: ${reason} Check the client secret with the agent's owner.`,
  );
}

/** Bearer tokens by issuer and client. Clients that share a cache share their tokens. */
export class TokenCache {
  readonly #tokens = new Map<string, Promise<Token>>();

  /** `refused` is a token that an agent has just turned down, and that must not be given again. */
  async get(request: TokenRequest, fetcher: typeof fetch, refused?: string): Promise<string> {
    const key = JSON.stringify([request.tokenUrl, request.clientId, request.clientSecret]);
    const cached = this.#tokens.get(key);
    const token = cached && (await cached.catch(() => undefined));
    if (token && token.value !== refused && token.renewAt > Date.now()) return token.value;
    // Of the calls that find the same token stale, only the first asks for a new one.
    const newer = this.#tokens.get(key);
    const next = newer && newer !== cached ? newer : requestToken(request, fetcher);
    this.#tokens.set(key, next);
    return (await next).value;
  }
}
