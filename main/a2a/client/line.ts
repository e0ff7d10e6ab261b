import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Identity } from '../../identity/identity.ts';
import { signRequest, signedPayload } from '../../identity/signing.ts';
import { withBodyLimit } from '../http.ts';
import { checkShape } from '../json.ts';
import { unreachable } from '../outbound.ts';
import type { AgentProfile } from './profile.ts';
import { TokenCache } from './tokens.ts';

export type Credentials =
  /** `tokenUrl` is needed where the card names none, as Bindu's does not. */
  { identity: Identity; clientSecret: string; tokenUrl?: string } | { token: string };

export interface LineOptions {
  credentials?: Credentials;
  tokens?: TokenCache;
  /** Sends each request once it is signed. */
  fetch?: typeof fetch;
}

export interface SignedRequest {
  url: string;
  headers: Record<string, string>;
  body: string;
}

export interface ExchangeOptions {
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** One request and its reply, exactly as they travelled. */
export interface Exchange {
  request: SignedRequest & { signedText?: string };
  response: { status: number; headers: Record<string, string>; body: string };
  /** Why the agent did not let the request in, and at which gate if it says so. */
  refusal?: { gate?: string; reason: string };
}

const REFUSING_STATUSES = [401, 402, 403, 413, 429];
/** A Bindu core gives only a reason, from which the gate follows. */
const BINDU_GATES: Record<string, string> = {
  missing_signature_headers: 'did',
  did_mismatch: 'did',
  public_key_unavailable: 'key',
  invalid_signature: 'signature',
};
const optionalText = z.string().optional();
const refusalSchema = z.object({
  error: z.union([
    z.object({ message: z.string(), data: z.object({ gate: optionalText }).optional().catch(undefined) }),
    z.string().transform((message) => ({ message, data: undefined })),
  ]),
  details: z.object({ gate: optionalText, reason: optionalText, message: optionalText }).optional(),
});

function refusalIn(status: number, body: string): Exchange['refusal'] {
  let said: z.infer<typeof refusalSchema> | undefined;
  try {
    said = refusalSchema.parse(JSON.parse(body));
  } catch {
    // A proxy's page, for one. The status is then all there is to tell.
  }
  const { error, details } = said ?? {};
  const gate =
    details?.gate ??
    error?.data?.gate ??
    BINDU_GATES[details?.reason ?? ''] ??
    (status === 401 ? 'token' : undefined);
  if (!gate && !REFUSING_STATUSES.includes(status)) return undefined;
  return { gate, reason: details?.message ?? details?.reason ?? error?.message ?? `HTTP ${status}.` };
}

/** A task comes back with its messages and its result, so a reply may hold several times what a request may. */
const REQUESTS_PER_REPLY = 4;

/** Read before a parser sees it, so that a faulty agent cannot use up the host's memory. */
async function checkedWhole(response: Response): Promise<Response> {
  const bytes = await response.bytes();
  checkShape(bytes, REQUESTS_PER_REPLY);
  return new Response(response.body && bytes, response);
}

function isEventStream(init: RequestInit, { headers }: Response): boolean {
  return [new Headers(init.headers).get('accept'), headers.get('content-type')].every((type) =>
    type?.includes('event-stream'),
  );
}

function jsonPost(body: string, headers?: Record<string, string>): RequestInit {
  return { method: 'POST', headers: { 'content-type': 'application/json', ...headers }, body };
}

/** HTTP to one agent, with the token and signature that it asks for. */
export class Line {
  readonly #profile: AgentProfile;
  readonly #credentials?: Credentials;
  readonly #tokens: TokenCache;
  readonly #fetch: typeof fetch;
  #asked: boolean;

  constructor(profile: AgentProfile, options: LineOptions) {
    this.#profile = profile;
    this.#credentials = options.credentials;
    this.#tokens = options.tokens ?? new TokenCache();
    this.#fetch = options.fetch ?? fetch;
    // A Bindu card never says whether its agent wants them.
    this.#asked = profile.asksForCredentials || profile.dialect === 'bindu';
  }

  /** `fetch` for a request whose body is text. A refusal becomes an error that gives its reason. */
  readonly fetch = async (input: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const { response } = await this.#send(input instanceof Request ? input.url : String(input), init);
    if (!REFUSING_STATUSES.includes(response.status))
      return isEventStream(init, response) ? response : checkedWhole(response);
    const { reason } = refusalIn(response.status, await (await checkedWhole(response)).text()) ?? {};
    const code = response.status === 402 ? 'payment-required' : 'refused';
    throw new SkepError(
      code,
      `${this.#profile.name} refused the request (HTTP ${response.status}): ${reason}`,
    );
  };

  /** The request that would post `body`, signed now, for another program to send. */
  prepare(body: string, headers?: Record<string, string>): Promise<SignedRequest> {
    return this.#sign(this.#profile.endpoint, jsonPost(body, headers));
  }

  /** Posts `body` unchanged, and reports the reply whatever it is. A stream is read to its end. */
  async exchange(body: string, { headers, signal }: ExchangeOptions = {}): Promise<Exchange> {
    const { request, response } = await this.#send(this.#profile.endpoint, {
      ...jsonPost(body, headers),
      signal,
    });
    const reply = {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response.text(),
    };
    const { 'x-did': did, 'x-did-timestamp': timestamp } = request.headers;
    const signedText = did && signedPayload(body, did, Number(timestamp)).toString();
    return {
      request: { ...request, signedText },
      response: reply,
      refusal: refusalIn(reply.status, reply.body),
    };
  }

  /** A 401 earns one more try with a new token, as the old one may have been revoked. */
  async #send(
    url: string,
    init: RequestInit,
    refused?: SignedRequest,
  ): Promise<{ request: SignedRequest; response: Response }> {
    const request = await this.#sign(url, init, refused?.headers.authorization?.replace(/^Bearer /, ''));
    const response = await this.#fetch(url, { ...init, headers: request.headers }).catch((error: unknown) => {
      init.signal?.throwIfAborted();
      throw error instanceof SkepError ? error : unreachable(url, error);
    });
    if (response.status !== 401 || !this.#credentials || refused)
      return {
        request,
        response: withBodyLimit(response, REQUESTS_PER_REPLY * LIMITS.requestBytes, 'The reply'),
      };
    await response.body?.cancel();
    this.#asked = true;
    return this.#send(url, init, request);
  }

  async #sign(url: string, init: RequestInit, refusedToken?: string): Promise<SignedRequest> {
    const body = typeof init.body === 'string' ? init.body : '';
    const credentials = this.#asked ? this.#credentials : undefined;
    const proof = credentials && {
      authorization: `Bearer ${await this.#token(credentials, refusedToken)}`,
      ...('identity' in credentials && signRequest(credentials.identity, body)),
    };
    return { url, headers: Object.fromEntries([...new Headers(init.headers), ...new Headers(proof)]), body };
  }

  async #token(credentials: Credentials, refused?: string): Promise<string> {
    if ('token' in credentials) return credentials.token;
    const { identity, clientSecret, tokenUrl = this.#profile.tokenUrl } = credentials;
    if (!tokenUrl) {
      throw new SkepError(
        'no-token',
        `${this.#profile.name} wants a token, but its card names no issuer. Give the token URL.`,
      );
    }
    return this.#tokens.get({ tokenUrl, clientId: identity.did, clientSecret }, this.#fetch, refused);
  }
}
