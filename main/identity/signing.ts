import { verify } from 'node:crypto';
import { promisify } from 'node:util';
import type { Identity } from './identity.ts';
import { decodeBase58, publicKeyObject } from './keys.ts';

/** How far a request's timestamp may be from the clock, either way. */
export const SIGNATURE_WINDOW_SECONDS = 300;
const SIGNATURE_BYTES = 64;
const DEL = 0x7f;
const HEX_DIGITS = '0123456789abcdef';

const verifyInThreadPool = promisify(verify);

export type SignatureHeaders = Record<'X-DID' | 'X-DID-Timestamp' | 'X-DID-Signature', string>;

/** The three headers' values, as they arrived. */
export interface RequestSignature {
  did: string;
  timestamp: string;
  signature: string;
}

/** Writes each UTF-16 unit from DEL upward as `\uXXXX`. A loop, because a body can hold millions of them. */
function escapeToAscii(json: string): Buffer {
  if (!/[\u007f-\uffff]/.test(json)) return Buffer.from(json, 'latin1');
  let size = 0;
  for (let index = 0; index < json.length; index++) size += json.charCodeAt(index) < DEL ? 1 : 6;
  const bytes = Buffer.alloc(size);
  for (let index = 0, end = 0; index < json.length; index++) {
    const unit = json.charCodeAt(index);
    if (unit < DEL) {
      bytes[end++] = unit;
      continue;
    }
    bytes[end++] = '\\'.charCodeAt(0);
    bytes[end++] = 'u'.charCodeAt(0);
    for (let shift = 12; shift >= 0; shift -= 4) bytes[end++] = HEX_DIGITS.charCodeAt((unit >> shift) & 15);
  }
  return bytes;
}

/** The bytes that a request's signature covers: what Python's `json.dumps` prints, which is what Bindu signs. */
export function signedPayload(body: string, did: string, timestamp: number): Buffer {
  return escapeToAscii(
    `{"body": ${JSON.stringify(body)}, "did": ${JSON.stringify(did)}, "timestamp": ${timestamp}}`,
  );
}

/** `body` is the exact text to be sent (empty for GET), and `timestamp` is in Unix seconds. */
export function signRequest(
  identity: Identity,
  body: string,
  timestamp = Math.floor(Date.now() / 1000),
): SignatureHeaders {
  return {
    'X-DID': identity.did,
    'X-DID-Timestamp': String(timestamp),
    'X-DID-Signature': identity.sign(signedPayload(body, identity.did, timestamp)),
  };
}

/** The key and the signature are base58. Malformed ones verify nothing. */
export function verifySignature(publicKey: string, bytes: Uint8Array, signature: string): boolean {
  const key = publicKeyObject(publicKey);
  const signatureBytes = decodeBase58(signature, SIGNATURE_BYTES);
  return !!key && !!signatureBytes && verify(null, bytes, key, signatureBytes);
}

/** Why a request's signature does not hold, or nothing if it does. */
export async function signatureFault(
  { did, timestamp, signature }: RequestSignature,
  body: string,
  publicKey: string,
): Promise<string | undefined> {
  if (!/^\d{1,15}$/.test(timestamp)) return 'X-DID-Timestamp is not a whole number. Send Unix seconds.';
  const seconds = Number(timestamp);
  const drift = Math.abs(Math.floor(Date.now() / 1000) - seconds);
  if (drift > SIGNATURE_WINDOW_SECONDS) {
    return `X-DID-Timestamp is ${drift} s from this host's clock, and ${SIGNATURE_WINDOW_SECONDS} s is the limit. Check the clock, send Unix seconds, and sign again.`;
  }
  const signatureBytes = decodeBase58(signature, SIGNATURE_BYTES);
  if (!signatureBytes) return 'X-DID-Signature is not an Ed25519 signature. Send its 64 bytes in base58.';
  const key = publicKeyObject(publicKey);
  if (key && (await verifyInThreadPool(null, signedPayload(body, did, seconds), key, signatureBytes))) return;
  return "The signature does not match the body and this caller's key. Sign the exact body that is sent, with the admitted key.";
}
