import { createPublicKey, randomBytes, randomUUID } from 'node:crypto';
import PQueue from 'p-queue';
import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import type { Database } from '../storage/database.ts';
import { type IdentityRecord, IdentityStore } from '../storage/identity-store.ts';
import { type Setting, setting } from '../storage/settings-store.ts';
import { makeDid } from './did.ts';
import { readIdentityFile, writeIdentityFile } from './identity-file.ts';
import type { Identity } from './identity.ts';
import { SEED_BYTES, identityFromSeed, privateKeyObject } from './keys.ts';
import type { Vault } from './vault.ts';

/** Each key has its own name, so a crash while changing keys leaves the recorded one readable. */
const secretName = (did: string, publicKey: string): string => `identity/${did}/${publicKey}`;

/** The owner's and the agents' identities: public halves in the database, private halves in the vault. */
export class Identities {
  readonly #store: IdentityStore;
  readonly #vault: Vault;
  readonly #ownerDid: Setting<string | undefined>;
  readonly #turns = new PQueue({ concurrency: 1 });
  /** Changed in place, so that whoever holds one signs with the new key after a rotation. */
  readonly #loaded = new Map<string, Identity>();

  constructor(database: Database, vault: Vault) {
    this.#store = new IdentityStore(database);
    this.#vault = vault;
    this.#ownerDid = setting(database, 'owner-did', z.string().optional());
  }

  /** Made on first use. */
  owner(): Promise<Identity> {
    return this.#turns.add(async () => {
      const did = await this.#ownerDid.get();
      if (did) return this.#load(did);
      const owner = await this.#keep({ did: makeDid({ id: randomUUID(), name: 'owner' }) });
      await this.#ownerDid.set(owner.did);
      return owner;
    });
  }

  /** Makes a stored identity the owner's. */
  setOwner(did: string): Promise<void> {
    return this.#turns.add(async () => this.#ownerDid.set((await this.#load(did)).did));
  }

  /** An identity for each subject. The same subject gives the same identity again. */
  create(subjects: { id: string; name: string; author?: string }[]): Promise<Identity[]> {
    const make = async (did: string): Promise<Identity> =>
      (await this.#store.get(did)) ? this.#load(did) : this.#keep({ did });
    return this.#turns.add(() => Promise.all(subjects.map(makeDid).map(make)));
  }

  load(did: string): Promise<Identity> {
    return this.#turns.add(() => this.#load(did));
  }

  /** Takes up a key that another host has rotated, or with no `did` any that it may have. */
  reload(did?: string): Promise<void> {
    return this.#turns.add(async () => {
      for (const held of this.#loaded.values()) {
        const record = held.did === (did ?? held.did) ? await this.#store.get(held.did) : undefined;
        if (record && record.publicKey !== held.publicKey)
          this.#remember(identityFromSeed(held.did, await this.#seed(record)));
      }
    });
  }

  /** The public half, which needs no unlocked vault. */
  record(did: string): Promise<IdentityRecord | undefined> {
    return this.#store.get(did);
  }

  async requireRecord(did: string): Promise<IdentityRecord> {
    const record = await this.#store.get(did);
    if (record) return record;
    throw new SkepError('identity-unknown', `This host has no identity ${did}. Import it first.`);
  }

  async ownerRecord(): Promise<IdentityRecord | undefined> {
    const did = await this.#ownerDid.get();
    return did ? this.record(did) : undefined;
  }

  /** Destroys the private key. The public half stays, so that stored results can still be checked. */
  forget(did: string): Promise<void> {
    return this.#turns.add(async () => {
      const record = await this.#store.get(did);
      for (const publicKey of record ? [record.publicKey, ...record.retiredKeys] : []) {
        await this.#vault.delete(secretName(did, publicKey));
      }
      this.#loaded.delete(did);
    });
  }

  /** Gives the DID a new key and destroys the old one, which need not be readable. */
  rotate(did: string): Promise<Identity> {
    return this.#turns.add(async () => {
      await this.requireRecord(did);
      return this.#keep({ did });
    });
  }

  /** The key pair as Bindu's core reads it: encrypted PKCS#8, and SPKI. */
  async pem(did: string, passphrase: string): Promise<{ privatePem: string; publicPem: string }> {
    const key = privateKeyObject(await this.#seed(await this.requireRecord(did)));
    return {
      privatePem: key.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase }).toString(),
      publicPem: createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString(),
    };
  }

  async export(did: string, passphrase: string): Promise<string> {
    const record = await this.requireRecord(did);
    return writeIdentityFile({ ...record, seed: (await this.#seed(record)).toString('hex') }, passphrase);
  }

  /** Stores an exported identity. `check` may refuse its DID, by throwing, before anything changes. */
  async import(text: string, passphrase: string, check?: (did: string) => Promise<void>): Promise<Identity> {
    const { seed, ...record } = await readIdentityFile(text, passphrase);
    await check?.(record.did);
    return this.#turns.add(async () => {
      const seedBytes = Buffer.from(seed, 'hex');
      const { publicKey } = identityFromSeed(record.did, seedBytes);
      if ((await this.#store.get(record.did))?.retiredKeys.includes(publicKey)) {
        throw new SkepError(
          'key-retired',
          `This file holds a key of ${record.did} that has since been replaced. Import a newer export.`,
        );
      }
      return this.#keep(record, seedBytes);
    });
  }

  async #keep(
    { did, retiredKeys = [], createdAt = Date.now() }: Partial<IdentityRecord> & { did: string },
    seed = randomBytes(SEED_BYTES),
  ): Promise<Identity> {
    const identity = identityFromSeed(did, seed);
    const former = await this.#store.get(did);
    const retired = new Set([...retiredKeys, ...(former ? [...former.retiredKeys, former.publicKey] : [])]);
    retired.delete(identity.publicKey);
    await this.#vault.set(secretName(did, identity.publicKey), seed.toString('hex'));
    await this.#store.put({
      did,
      publicKey: identity.publicKey,
      retiredKeys: [...retired],
      createdAt: former?.createdAt ?? createdAt,
    });
    if (former && retired.has(former.publicKey)) await this.#vault.delete(secretName(did, former.publicKey));
    return this.#remember(identity);
  }

  async #load(did: string): Promise<Identity> {
    return (
      this.#loaded.get(did) ??
      this.#remember(identityFromSeed(did, await this.#seed(await this.requireRecord(did))))
    );
  }

  #remember(identity: Identity): Identity {
    const held = Object.assign(this.#loaded.get(identity.did) ?? {}, identity);
    this.#loaded.set(held.did, held);
    return held;
  }

  async #seed({ did, publicKey }: IdentityRecord): Promise<Buffer> {
    const seed = await this.#vault.get(secretName(did, publicKey));
    if (seed) return Buffer.from(seed, 'hex');
    throw new SkepError(
      'key-missing',
      `The vault has no key for ${did}. Restore vault.json from a backup, import the identity, or rotate its key.`,
    );
  }
}
