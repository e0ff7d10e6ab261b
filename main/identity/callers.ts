import { randomUUID } from 'node:crypto';
import PQueue from 'p-queue';
import type { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import type { AccessStore, CallerRecord, LiveTokens } from '../storage/access-store.ts';
import {
  ALL_PERMISSIONS,
  type Permissions,
  SCOPES,
  type bearerCallerSchema,
  mustSign,
  type signingCallerSchema,
} from './caller.ts';
import { makeDid } from './did.ts';
import type { Identities } from './identities.ts';
import { CLIENT_SECRET_PREFIX, TOKEN_PREFIX, digest, newSecret } from './secrets.ts';

const DAY_MS = 24 * 60 * 60_000;

export type CallerView = Omit<CallerRecord, 'secretHash' | 'revokedAt'> & { tokens: LiveTokens };

/** Shown once: only a hash is kept. */
export interface ClientSecret {
  did: string;
  clientSecret: string;
}

/** Shown once too. */
export interface BearerToken {
  id: string;
  token: string;
  expiresAt: number;
}

/** The owner's list of who may call. */
export class Callers {
  readonly #store: AccessStore;
  readonly #identities: Identities;
  readonly #onChange: (callerId: string) => void;
  readonly #turns = new PQueue({ concurrency: 1 });

  constructor(store: AccessStore, identities: Identities, onChange: (callerId: string) => void) {
    this.#store = store;
    this.#identities = identities;
    this.#onChange = onChange;
  }

  async list(): Promise<CallerView[]> {
    const tokens = await this.#store.liveTokens();
    return (await this.#store.admittedCallers()).map(({ secretHash, revokedAt, ...caller }) => ({
      ...caller,
      tokens: tokens.get(caller.id) ?? { count: 0, expiresAt: null },
    }));
  }

  /** Admits a caller that signs its requests. */
  add(caller: z.output<typeof signingCallerSchema>): Promise<ClientSecret> {
    const did = caller.did ?? makeDid({ author: 'caller', name: caller.name, id: randomUUID() });
    return this.#turns.add(async () => this.#giveSecret(await this.#newRecord(did, caller)));
  }

  /** Admits a caller that cannot sign. Whoever holds its token is that caller. */
  addBearer({ days, ...caller }: z.output<typeof bearerCallerSchema>): Promise<BearerToken> {
    return this.#turns.add(async () =>
      this.#giveToken(await this.#newRecord(`bearer:${randomUUID()}`, caller), days),
    );
  }

  /** Applies to tokens already issued. A `publicKey` follows a signing caller's key rotation. */
  update(nameOrId: string, changes: Partial<Permissions> & { publicKey?: string }): Promise<void> {
    return this.#turns.add(async () => {
      const caller = await this.#find(nameOrId);
      if (changes.publicKey && !mustSign(caller)) {
        throw new SkepError(
          'caller-unsigned',
          `"${caller.name}" has no key. Add it again as a signing caller.`,
        );
      }
      const publicKey = changes.publicKey ?? caller.publicKey;
      await this.#store.updateCaller({ ...caller, ...withChanges(caller, changes), publicKey });
      this.#onChange(caller.id);
    });
  }

  /** Replaces the secret or bearer token and ends every old token. The caller keeps its tasks. */
  reissue(nameOrId: string, days: number): Promise<ClientSecret | BearerToken> {
    return this.#turns.add(async (): Promise<ClientSecret | BearerToken> => {
      const caller = await this.#find(nameOrId);
      return mustSign(caller) ? this.#giveSecret(caller) : this.#giveToken(caller, days);
    });
  }

  remove(nameOrId: string): Promise<void> {
    return this.#turns.add(async () =>
      this.#reset({ ...(await this.#find(nameOrId)), secretHash: null, revokedAt: Date.now() }),
    );
  }

  async #giveSecret(caller: CallerRecord): Promise<ClientSecret> {
    const clientSecret = newSecret(CLIENT_SECRET_PREFIX);
    await this.#reset({ ...caller, secretHash: digest(clientSecret) });
    return { did: caller.id, clientSecret };
  }

  async #giveToken(caller: CallerRecord, days: number): Promise<BearerToken> {
    const token = newSecret(TOKEN_PREFIX);
    const expiresAt = Date.now() + days * DAY_MS;
    await this.#reset(caller);
    await this.#store.addToken({ hash: digest(token), clientId: caller.id, scopes: [...SCOPES], expiresAt });
    return { id: caller.id, token, expiresAt };
  }

  async #reset(caller: CallerRecord): Promise<void> {
    await this.#store.putCallerWithoutTokens(caller);
    this.#onChange(caller.id);
  }

  async #newRecord(
    id: string,
    { name, publicKey, ...permissions }: Partial<Permissions> & { name: string; publicKey?: string },
  ): Promise<CallerRecord> {
    const twin = (await this.#store.admittedCallers()).find(
      (other) => other.name === name || other.id === id,
    );
    if (twin) {
      throw new SkepError(
        'caller-exists',
        `The caller "${twin.name}" already has that ${twin.id === id ? 'DID' : 'name'}. Choose another, or remove it first.`,
      );
    }
    if (id === (await this.#identities.ownerRecord())?.did) {
      throw new SkepError(
        'caller-exists',
        "That DID is this host's owner, who is always admitted. Use another.",
      );
    }
    return {
      id,
      name,
      publicKey: publicKey ?? null,
      ...withChanges(ALL_PERMISSIONS, permissions),
      secretHash: null,
      createdAt: Date.now(),
      revokedAt: null,
    };
  }

  async #find(nameOrId: string): Promise<CallerRecord> {
    const callers = await this.#store.admittedCallers();
    const caller = callers.find(({ id }) => id === nameOrId) ?? callers.find(({ name }) => name === nameOrId);
    if (caller) return caller;
    throw new SkepError('caller-unknown', `No caller is named "${nameOrId}". See "skep callers list".`);
  }
}

function withChanges(base: Permissions, changes: Partial<Permissions>): Permissions {
  const {
    scopes = base.scopes,
    agentIds = base.agentIds,
    requestsPerMinute = base.requestsPerMinute,
  } = changes;
  return { scopes, agentIds, requestsPerMinute };
}
