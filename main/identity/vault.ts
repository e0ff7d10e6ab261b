import { randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import PQueue from 'p-queue';
import { z } from 'zod';
import { SkepError, messageOf } from '../base/errors.ts';
import { Listeners } from '../base/listeners.ts';
import { type KeychainRequest, askKeychain } from './keychain.ts';
import { checkNewPassphrase } from './passphrase.ts';
import { SEALING_KEY_BYTES, newStretching, seal, stretch, unseal } from './sealing.ts';
import {
  type Protection,
  type VaultFile,
  type VaultPlace,
  readVaultFile,
  writeVaultFile,
} from './vault-file.ts';

/** How long opening waits for the keychain. A later answer still unlocks the vault. */
const KEYCHAIN_PATIENCE_MS = 5_000;
const PASSPHRASE_COST = 16;

const secretsSchema = z.array(z.tuple([z.string(), z.string()]));

export interface VaultStatus {
  backend: Protection['backend'];
  locked: boolean;
  /** Nothing is stored yet and no keychain has answered, so `unlock` sets the passphrase. */
  needsNewPassphrase: boolean;
  /** What went wrong with the keychain, while the vault is locked. */
  keychainProblem?: string;
}

type Edit = (secrets: Map<string, string>) => void;

interface Lock {
  protection: Protection;
  key: Buffer;
}

/** Named secrets in one encrypted file, whose key is in the OS keychain or comes from a passphrase. */
export class Vault {
  /** Told each secret that is read or stored, so that logs can leave it out. */
  readonly handled = new Listeners<[secret: string]>();
  readonly #place: VaultPlace;
  readonly #writes = new PQueue({ concurrency: 1 });
  /** Changes that wait for a write. It is of the whole file, so they share one. */
  readonly #edits: Edit[] = [];
  #nextWrite?: Promise<void>;
  readonly #unlocked = Promise.withResolvers<void>();
  #keychainCall = new AbortController();
  #keychainProblem: string | undefined;
  #file: VaultFile | undefined;
  #open: { lock: Lock; secrets: ReadonlyMap<string, string> } | undefined;

  constructor(place: VaultPlace, file: VaultFile | undefined) {
    this.#place = place;
    this.#file = file;
  }

  /** Resolves once secrets can be read, however long that takes. */
  get unlocked(): Promise<void> {
    return this.#unlocked.promise;
  }

  status(): VaultStatus {
    return {
      backend: this.#file?.protection.backend ?? 'passphrase',
      locked: !this.#open,
      needsNewPassphrase: !this.#file,
      keychainProblem: this.#open ? undefined : this.#keychainProblem,
    };
  }

  async get(name: string): Promise<string | undefined> {
    const secret = await this.#writes.add(async () => (await this.#latest()).get(name));
    if (secret !== undefined) this.handled.notify(secret);
    return secret;
  }

  set(name: string, secret: string): Promise<void> {
    this.handled.notify(secret);
    return this.#change((secrets) => secrets.set(name, secret));
  }

  delete(name: string): Promise<void> {
    return this.#change((secrets) => secrets.delete(name));
  }

  /** A random key for sealing what is too plentiful to keep here. It is made at first use. */
  async sealingKey(name: string): Promise<Buffer> {
    const stored = await this.get(name);
    if (stored) return Buffer.from(stored, 'base64');
    const made = randomBytes(SEALING_KEY_BYTES).toString('base64');
    await this.#change((secrets) => secrets.set(name, secrets.get(name) ?? made));
    return this.sealingKey(name);
  }

  /** Opens the vault, or creates it, with a passphrase. Without one, asks the keychain. */
  async unlock(passphrase?: string): Promise<void> {
    if (this.#open) return;
    const protection = this.#file?.protection;
    const lock = protection ? await this.#findLock(protection, passphrase) : await this.#newLock(passphrase);
    await this.#writes.add(async () => {
      if (this.#open) return;
      if (this.#file) this.#open = { lock, secrets: this.#unseal(this.#file, lock) };
      else await this.#save(lock, new Map());
    });
    this.#keychainCall.abort();
    this.#unlocked.resolve();
  }

  /** Moves the secrets under a new passphrase, or under the keychain if none is given. */
  async protect(passphrase?: string): Promise<void> {
    if (this.#place.exclusively) {
      throw new SkepError(
        'vault-shared',
        'The other hosts need the present passphrase, so it cannot be changed here. Keep it.',
      );
    }
    this.#contents();
    const lock = await this.#newLock(passphrase);
    await this.#writes.add(() => this.#save(lock, this.#contents().secrets));
  }

  /** Writes the secrets to another file under `passphrase`, so that it opens on any computer. */
  async saveCopy(path: string, passphrase: string): Promise<void> {
    checkNewPassphrase(passphrase);
    await writeVaultFile(path, await this.sealedCopy(passphrase));
  }

  async sealedCopy(passphrase: string): Promise<VaultFile> {
    return sealedFile(await this.#newLock(passphrase), this.#contents().secrets);
  }

  async close(): Promise<void> {
    this.#keychainCall.abort();
    await this.#writes.onIdle();
  }

  #contents(): { lock: Lock; secrets: ReadonlyMap<string, string> } {
    if (this.#open) return this.#open;
    throw new SkepError('vault-locked', lockedMessage(this.status()));
  }

  /** Where other hosts write too, what is in memory may be out of date. */
  async #latest(): Promise<ReadonlyMap<string, string>> {
    const { lock, secrets } = this.#contents();
    const file = this.#place.exclusively && (await this.#place.read());
    return file ? this.#unseal(file, lock) : secrets;
  }

  #change(edit: Edit): Promise<void> {
    this.#edits.push(edit);
    return (this.#nextWrite ??= this.#writes.add(async () => {
      // Lets the callers of this turn join in.
      await nextTurn();
      this.#nextWrite = undefined;
      const edits = this.#edits.splice(0);
      const change = async (): Promise<void> => {
        const edited = new Map(await this.#latest());
        for (const each of edits) each(edited);
        await this.#save(this.#contents().lock, edited);
      };
      return this.#place.exclusively?.(change) ?? change();
    }));
  }

  async #save(lock: Lock, secrets: ReadonlyMap<string, string>): Promise<void> {
    const file = sealedFile(lock, secrets);
    await this.#place.write(file);
    this.#file = file;
    this.#open = { lock, secrets };
  }

  #unseal(file: VaultFile, { key, protection }: Lock): Map<string, string> {
    const entries = unseal(key, file.sealed, secretsSchema);
    if (entries) return new Map(entries);
    if (protection.backend === 'keychain')
      throw this.#keychainError(`its key does not open ${this.#place.name}`);
    throw new SkepError(
      'wrong-passphrase',
      `That passphrase does not open ${this.#place.name}. Use the one that was chosen for this data folder.`,
    );
  }

  async #findLock(protection: Protection, passphrase: string | undefined): Promise<Lock> {
    if (protection.backend === 'passphrase') {
      if (!passphrase) throw new SkepError('vault-locked', lockedMessage(this.status()));
      return { protection, key: await stretch(passphrase, protection) };
    }
    if (passphrase) {
      throw new SkepError(
        'vault-backend',
        `The OS keychain protects ${this.#place.name}, but a passphrase was given. Unset SKEP_PASSPHRASE; to switch, run "skep identity protect passphrase" on the running host.`,
      );
    }
    return { protection, key: await this.#keychainKey({ account: protection.account }) };
  }

  async #newLock(passphrase: string | undefined): Promise<Lock> {
    if (passphrase) {
      const stretching = newStretching(PASSPHRASE_COST);
      return {
        protection: { backend: 'passphrase', ...stretching },
        key: await stretch(passphrase, stretching),
      };
    }
    // An entry is never rewritten or deleted, so backups and copies of the data folder keep working.
    const account = `vault-${randomUUID()}`;
    const key = await this.#keychainKey({
      account,
      secret: randomBytes(SEALING_KEY_BYTES).toString('base64'),
    });
    return { protection: { backend: 'keychain', account }, key };
  }

  async #keychainKey(request: KeychainRequest): Promise<Buffer> {
    this.#keychainCall.abort();
    const { signal } = (this.#keychainCall = new AbortController());
    this.#keychainProblem = 'it has not answered yet';
    const reply = await askKeychain(request, signal);
    if (signal.aborted)
      throw new SkepError('keychain-unusable', 'The keychain request was dropped. Try again.');
    if ('error' in reply) throw this.#keychainError(reply.error);
    if (reply.secret === null) throw this.#keychainError(`it has no entry "${request.account}" for Skep`);
    return Buffer.from(reply.secret, 'base64');
  }

  #keychainError(problem: string): SkepError {
    this.#keychainProblem = problem.replace(/\s+/g, ' ');
    return new SkepError('keychain-unusable', keychainMessage(this.#keychainProblem));
  }
}

function sealedFile({ protection, key }: Lock, secrets: ReadonlyMap<string, string>): VaultFile {
  return { version: 1, protection, sealed: seal(key, [...secrets]) };
}

function keychainMessage(problem = 'it has not been asked'): string {
  return `The OS keychain cannot be used: ${problem}. Unlock or start it, then try again in the panel or with "skep identity unlock".`;
}

/** Why secrets cannot be read, and what to do. */
export function lockedMessage({ backend, needsNewPassphrase, keychainProblem }: VaultStatus): string {
  if (backend === 'keychain') return keychainMessage(keychainProblem);
  return needsNewPassphrase
    ? 'No OS keychain is available to protect keys. Choose a passphrase in the panel or with "skep identity unlock", or set SKEP_PASSPHRASE.'
    : 'The keys are locked. Enter the passphrase in the panel or with "skep identity unlock", or set SKEP_PASSPHRASE.';
}

/** The data folder's vault, still locked. */
export async function readVault(home: string): Promise<Vault> {
  const path = join(home, 'vault.json');
  const place: VaultPlace = {
    name: path,
    read: () => readVaultFile(path),
    write: (file) => writeVaultFile(path, file),
  };
  return new Vault(place, await place.read());
}

/** Throws for a passphrase that does not fit. With no passphrase and no keychain, the vault stays locked. */
export async function unlockAtStart(vault: Vault, passphrase: string | undefined): Promise<void> {
  if (passphrase) return vault.unlock(passphrase);
  // The failure stays in `status()`, and every use of a secret reports it.
  const attempt = vault.unlock().catch(messageOf);
  await Promise.race([attempt, delay(KEYCHAIN_PATIENCE_MS, undefined, { ref: false })]);
}

export async function openVault({ home, passphrase }: { home: string; passphrase?: string }): Promise<Vault> {
  const vault = await readVault(home);
  await unlockAtStart(vault, passphrase);
  return vault;
}
