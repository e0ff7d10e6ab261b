import type { Scope } from './caller.ts';

/** Bindu's four gates, in order, then this host's own checks. */
type Gate = 'token' | 'did' | 'key' | 'signature' | 'agent' | 'scope' | 'rate' | 'replay';

export interface Refusal {
  gate: Gate;
  status: number;
  headers: Record<string, string>;
  /** The JSON to answer with, in the form that Bindu's clients expect. */
  body: Record<string, unknown>;
  /** The cause and the remedy. The body carries it too. */
  reason: string;
}

function rpcRefusal(gate: Gate, status: number, code: number, reason: string, headers = {}): Refusal {
  const body = { jsonrpc: '2.0', id: null, error: { code, message: reason, data: { gate } } };
  return { gate, status, headers, body, reason };
}

function tokenRefusal(code: number, reason: string): Refusal {
  return rpcRefusal('token', 401, code, reason, { 'WWW-Authenticate': 'Bearer error="invalid_token"' });
}

function didRefusal(gate: Gate, code: string, reason: string, extra = {}): Refusal {
  const details = { did_verified: false, reason: code, gate, message: reason, ...extra };
  return { gate, status: 403, headers: {}, body: { error: 'Invalid DID signature', details }, reason };
}

export const REFUSALS = {
  noToken: () =>
    rpcRefusal(
      'token',
      401,
      -32009,
      'Authentication is required. Send "Authorization: Bearer" with a token from /oauth2/token; the owner admits callers with "skep callers add".',
      { 'WWW-Authenticate': 'Bearer' },
    ),
  inactiveToken: () => tokenRefusal(-32010, 'The token is unknown or has been revoked. Get a new one.'),
  issuerDown: () => tokenRefusal(-32010, "The token's issuer cannot be reached. Try again later."),
  expiredToken: () => tokenRefusal(-32011, 'The token has expired. Get a new one.'),
  unsigned: () =>
    didRefusal(
      'did',
      'missing_signature_headers',
      'This token needs a signed request. Send X-DID, X-DID-Timestamp and X-DID-Signature.',
    ),
  otherDid: () =>
    didRefusal('did', 'did_mismatch', 'X-DID is not the DID that the token was issued to. Sign as that DID.'),
  noKey: () =>
    didRefusal(
      'key',
      'public_key_unavailable',
      "No public key is registered for this DID. Add it to the client's metadata as public_key.",
    ),
  badSignature: (fault: string, did: string, timestamp: string) =>
    didRefusal('signature', 'invalid_signature', fault, { did, timestamp: Number(timestamp) }),
  otherAgent: () =>
    rpcRefusal('agent', 403, -32013, 'This caller is not admitted to this agent. Ask its owner for access.'),
  lacksScope: (scope: Scope) =>
    rpcRefusal('scope', 403, -32013, `This request needs the scope ${scope}. Get a token that has it.`, {
      'WWW-Authenticate': `Bearer error="insufficient_scope", scope="${scope}"`,
    }),
  tooFast: (limit: number, seconds: number) =>
    rpcRefusal(
      'rate',
      429,
      -32000,
      `This caller is limited to ${limit} requests a minute. Try again in ${seconds} s.`,
      { 'Retry-After': String(seconds) },
    ),
  replayed: () =>
    rpcRefusal('replay', 409, -32000, 'This signed request has already been used. Sign a new one.'),
} satisfies Record<string, (...details: never[]) => Refusal>;
