import { hash, randomBytes } from 'node:crypto';

/** The prefixes let logs and secret scanners recognise these, and keep our tokens from going to Hydra. */
export const TOKEN_PREFIX = 'skep_at_';
export const CLIENT_SECRET_PREFIX = 'skep_cs_';

export function newSecret(prefix: string): string {
  return prefix + randomBytes(32).toString('base64url');
}

/** These secrets are 256 random bits, so a fast hash is enough and comparing hashes reveals nothing. */
export function digest(secret: string): string {
  return hash('sha256', secret, 'base64url');
}
