import { type KeyObject, createPrivateKey, createPublicKey, sign } from 'node:crypto';
import { base58 } from '@scure/base';
import { LRUCache } from 'lru-cache';
import type { Identity } from './identity.ts';

export const SEED_BYTES = 32;
const PUBLIC_KEY_BYTES = 32;
/** The DER that precedes an Ed25519 seed in PKCS#8 (RFC 8410). */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');
const BASE58 = /^[1-9A-HJ-NP-Za-km-z]*$/;

const publicKeys = new LRUCache<string, KeyObject>({ max: 10_000 });

/** The `length` bytes that `text` spells, if it does. Decoding is quadratic, so long text is refused unread. */
export function decodeBase58(text: string, length: number): Uint8Array | undefined {
  const bytes = text.length <= 2 * length && BASE58.test(text) ? base58.decode(text) : undefined;
  return bytes?.length === length ? bytes : undefined;
}

export function publicKeyObject(publicKey: string): KeyObject | undefined {
  const cached = publicKeys.get(publicKey);
  if (cached) return cached;
  const bytes = decodeBase58(publicKey, PUBLIC_KEY_BYTES);
  if (!bytes) return undefined;
  const x = Buffer.from(bytes).toString('base64url');
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  publicKeys.set(publicKey, key);
  return key;
}

export function privateKeyObject(seed: Uint8Array): KeyObject {
  return createPrivateKey({ format: 'der', type: 'pkcs8', key: Buffer.concat([PKCS8_PREFIX, seed]) });
}

export function identityFromSeed(did: string, seed: Uint8Array): Identity {
  const privateKey = privateKeyObject(seed);
  const spki = createPublicKey(privateKey).export({ format: 'der', type: 'spki' });
  return {
    did,
    publicKey: base58.encode(spki.subarray(-PUBLIC_KEY_BYTES)),
    sign: (bytes) => base58.encode(sign(null, bytes, privateKey)),
  };
}
