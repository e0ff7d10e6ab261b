import { LRUCache } from 'lru-cache';
import type { AccessStore } from '../storage/access-store.ts';
import type { Setting } from '../storage/settings-store.ts';
import { ALL_PERMISSIONS, type Client, type Grant, type Scope } from './caller.ts';
import { type HydraSettings, hydraGrant } from './hydra.ts';
import type { Identities } from './identities.ts';
import { CLIENT_SECRET_PREFIX, TOKEN_PREFIX, digest, newSecret } from './secrets.ts';

export const TOKEN_LIFETIME_SECONDS = 3600;
/** This host's own changes empty the cache. The lifetime bounds how long another host's go unseen. */
const GRANT_CACHE_MS = 1_000;

/** Issues tokens and says what they allow. */
export class Issuer {
  /** Unless hosts share one, it lives as long as the process and is stored nowhere. */
  readonly ownerSecret: string;
  readonly #store: AccessStore;
  readonly #identities: Identities;
  readonly #hydra: Setting<HydraSettings | null>;
  readonly #grants = new LRUCache<string, Promise<Grant | undefined>>({ max: 10_000, ttl: GRANT_CACHE_MS });

  constructor(
    store: AccessStore,
    identities: Identities,
    hydra: Setting<HydraSettings | null>,
    ownerSecret = newSecret(CLIENT_SECRET_PREFIX),
  ) {
    this.ownerSecret = ownerSecret;
    this.#store = store;
    this.#identities = identities;
    this.#hydra = hydra;
  }

  /** The owner or an admitted caller. */
  async client(id: string): Promise<Client | undefined> {
    return (await this.#account(id))?.client;
  }

  async clientWithSecret(id: string, secret: string): Promise<Client | undefined> {
    const account = await this.#account(id);
    return account?.secretHash === digest(secret) ? account.client : undefined;
  }

  async issue(client: Client, scopes: Scope[]): Promise<string> {
    const token = newSecret(TOKEN_PREFIX);
    const expiresAt = Date.now() + TOKEN_LIFETIME_SECONDS * 1000;
    await this.#store.addToken({ hash: digest(token), clientId: client.id, scopes, expiresAt });
    return token;
  }

  /** What `token` allows, even if it has expired. Throws `hydra-unreachable`. */
  grant(token: string): Promise<Grant | undefined> {
    if (!token.startsWith(TOKEN_PREFIX)) return this.#foreignGrant(token);
    const hash = digest(token);
    let grant = this.#grants.get(hash);
    if (!grant) this.#grants.set(hash, (grant = this.#ownGrant(hash)));
    return grant;
  }

  forgetGrants(): void {
    this.#grants.clear();
  }

  async #ownGrant(hash: string): Promise<Grant | undefined> {
    const token = await this.#store.token(hash);
    return token && this.#narrowed(token, token.clientId);
  }

  async #foreignGrant(token: string): Promise<Grant | undefined> {
    const settings = await this.#hydra.get();
    const grant = settings ? await hydraGrant(settings, token) : undefined;
    if (!grant) return undefined;
    // What this host knows of a DID (its key, its limits, its removal) outranks what Hydra says.
    const { id } = grant.client;
    const known = (await this.#store.caller(id)) ?? (await this.#identities.record(id));
    return known ? this.#narrowed(grant, id) : grant;
  }

  async #narrowed(
    { scopes, expiresAt }: Omit<Grant, 'client'>,
    clientId: string,
  ): Promise<Grant | undefined> {
    const client = await this.client(clientId);
    return client && { client, scopes: scopes.filter((scope) => client.scopes.includes(scope)), expiresAt };
  }

  async #account(id: string): Promise<{ client: Client; secretHash: string | null } | undefined> {
    const owner = await this.#identities.ownerRecord();
    if (id === owner?.did) {
      const client = { id, name: 'owner', publicKey: owner.publicKey, ...ALL_PERMISSIONS };
      return { client, secretHash: digest(this.ownerSecret) };
    }
    const caller = await this.#store.caller(id);
    if (caller?.revokedAt !== null) return undefined;
    const { secretHash, createdAt, revokedAt, ...client } = caller;
    return { client, secretHash };
  }
}
