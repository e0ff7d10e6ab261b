import { createHmac, hash, randomUUID, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { EndpointAuth } from './spec.ts';

export type Credentials = Pick<EndpointAuth, 'type' | 'secret'>;

export interface BeeRequest {
  method: string;
  /** A query is not signed. */
  url: string;
  body: Uint8Array | string;
}

export function hmac(key: string, message: string): string {
  return createHmac('sha256', key).update(message).digest('hex');
}

export function sameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', expected, 'buffer'));
}

function signatureOf(secret: string, { method, url, body }: BeeRequest, time: string, nonce: string): string {
  const [path] = url.split('?');
  return hmac(secret, [method.toUpperCase(), path, hash('sha256', body), time, nonce].join('\n'));
}

/** The headers that admit `request` to a bee. */
export function authHeaders(
  auth: Credentials | undefined,
  request: BeeRequest,
  time = String(Date.now()),
  nonce: string = randomUUID(),
): Record<string, string> {
  if (!auth) return {};
  if (auth.type === 'bearer') return { authorization: `Bearer ${auth.secret}` };
  const signature = signatureOf(auth.secret, request, time, nonce);
  return { authorization: `HMAC ${signature}`, 'x-bee-timestamp': time, 'x-bee-nonce': nonce };
}

/** Unix seconds, Unix milliseconds or an ISO date. Anything else is NaN. */
function epochMsOf(time: string): number {
  if (!/^\d+$/.test(time)) return Date.parse(time);
  return Number(time) * (time.length <= 10 ? 1000 : 1);
}

/** Remembers each value until its own time. Unlike a cache, it never forgets one early. */
export class ExpiringMap<Value> {
  readonly #entries = new Map<string, { value: Value; until: number }>();
  #sweepAt = 64;

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    return entry && entry.until >= Date.now() ? entry.value : undefined;
  }

  set(key: string, value: Value, until: number): void {
    this.#entries.set(key, { value, until });
    if (this.#entries.size < this.#sweepAt) return;
    const now = Date.now();
    for (const [name, entry] of this.#entries) if (entry.until < now) this.#entries.delete(name);
    this.#sweepAt = Math.max(64, this.#entries.size * 2);
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }
}

/** Checks the requests that reach a bee. */
export class EndpointGuard {
  readonly #auth: EndpointAuth;
  readonly #nonces = new ExpiringMap<true>();

  constructor(auth: EndpointAuth) {
    this.#auth = auth;
  }

  /** What can be told before the body is read, so that a stranger cannot make the bee hold one. */
  mayAdmit(headers: IncomingHttpHeaders): boolean {
    const { type, secret, hmac: limits } = this.#auth;
    if (type === 'bearer') return sameSecret(headers.authorization ?? '', `Bearer ${secret}`);
    const skewMs = Math.abs(Date.now() - epochMsOf(String(headers['x-bee-timestamp'])));
    return skewMs <= limits.max_skew_seconds * 1000 && Boolean(headers['x-bee-nonce']);
  }

  /** A signed request is admitted once. */
  admits(headers: IncomingHttpHeaders, request: BeeRequest): boolean {
    const { type, secret, hmac: limits } = this.#auth;
    if (!this.mayAdmit(headers)) return false;
    if (type === 'bearer') return true;
    const [time, nonce] = [String(headers['x-bee-timestamp']), String(headers['x-bee-nonce'])];
    const expected = `HMAC ${signatureOf(secret, request, time, nonce)}`;
    if (!sameSecret(headers.authorization ?? '', expected) || this.#nonces.get(nonce)) return false;
    // However short the TTL, the nonce outlives the window in which its request would pass.
    const windowEnd = epochMsOf(time) + limits.max_skew_seconds * 1000;
    this.#nonces.set(nonce, true, Math.max(windowEnd, Date.now() + limits.nonce_ttl_seconds * 1000));
    return true;
  }
}
