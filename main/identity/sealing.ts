import { createCipheriv, createDecipheriv, randomBytes, scrypt } from 'node:crypto';
import { z } from 'zod';

export const SEALING_KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SCRYPT_BLOCK_SIZE = 8;

/** How a passphrase became a key. The cost is scrypt's log2 N, bounded so that a file cannot ask for all memory. */
export const stretchingSchema = z.object({ salt: z.base64(), cost: z.int().min(14).max(18) });
type Stretching = z.infer<typeof stretchingSchema>;

export function newStretching(cost: number): Stretching {
  return { salt: randomBytes(16).toString('base64'), cost };
}

export function stretch(passphrase: string, { salt, cost }: Stretching): Promise<Buffer> {
  const options = { N: 2 ** cost, r: SCRYPT_BLOCK_SIZE, maxmem: 256 * SCRYPT_BLOCK_SIZE * 2 ** cost };
  return new Promise((resolve, reject) => {
    // Keyboards differ in how they compose accents.
    scrypt(passphrase.normalize(), Buffer.from(salt, 'base64'), SEALING_KEY_BYTES, options, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

/** `value` as JSON under AES-256-GCM: nonce, ciphertext and tag, in base64. */
export function seal(key: Buffer, value: unknown): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, nonce);
  const parts = [nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()];
  return Buffer.concat(parts).toString('base64');
}

/** Nothing, if the key is wrong or the text was altered: the two cannot be told apart. */
export function unseal<Value>(key: Buffer, sealed: string, schema: z.ZodType<Value>): Value | undefined {
  const bytes = Buffer.from(sealed, 'base64');
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    }).setAuthTag(bytes.subarray(-TAG_BYTES));
    const json = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    return schema.parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}

/** The JSON file around a sealed value, or nothing if `text` is not one. */
export function parseEnvelope<Value>(text: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
