import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Access } from '../../main/identity/access.ts';
import type { Permissions } from '../../main/identity/caller.ts';
import { Identities } from '../../main/identity/identities.ts';
import type { Identity } from '../../main/identity/identity.ts';
import { identityFromSeed } from '../../main/identity/keys.ts';
import { signRequest } from '../../main/identity/signing.ts';
import { openVault } from '../../main/identity/vault.ts';
import { type Database, openDatabase } from '../../main/storage/database.ts';
import { scratchFolder } from './scratch.ts';

/** The four headers of a signed request, named as node:http delivers them. */
export function signedHeaders(identity: Identity, token: string, body: string, timestamp?: number) {
  const headers = { Authorization: `Bearer ${token}`, ...signRequest(identity, body, timestamp) };
  return Object.fromEntries(new Headers(headers));
}

/** Admits a signing caller with a fresh key, and gets it a token. */
export async function admitCaller(access: Access, name: string, permissions: Partial<Permissions> = {}) {
  const key = identityFromSeed('', randomBytes(32));
  const { did, clientSecret } = await access.callers.add({ name, publicKey: key.publicKey, ...permissions });
  const identity = { ...key, did };
  const client = (await access.issuer.client(did))!;
  const token = await access.issuer.issue(client, client.scopes);
  const headers = (body: string, timestamp?: number) => signedHeaders(identity, token, body, timestamp);
  return { id: did, identity, clientSecret, token, headers };
}

/** A real vault, identities and access control in `home`, on `database` or else on one of their own. */
export async function openAccess(given?: Database, home = scratchFolder()) {
  const database = given ?? (await openDatabase(join(home, 'skep.db')));
  if (!given) onTestFinished(() => database.destroy());
  const vault = await openVault({ home, passphrase: 'test passphrase' });
  const identities = new Identities(database, vault);
  const access = new Access(database, identities);
  const admit = (name: string, permissions?: Partial<Permissions>) => admitCaller(access, name, permissions);
  return { home, database, vault, identities, access, admit };
}
