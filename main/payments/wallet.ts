import type { LocalAccount } from 'viem';
import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { KeyedLock, type Lock } from '../base/keyed-lock.ts';
import type { Vault } from '../identity/vault.ts';
import type { Hex } from './settings.ts';

const SECRET_NAME = 'wallet';

export const privateKeySchema = z
  .string()
  .trim()
  .regex(/^(0x)?[\da-fA-F]{64}$/, 'A private key is 64 hexadecimal digits');

export async function accountOf(privateKey: string): Promise<LocalAccount> {
  const { privateKeyToAccount } = await import('viem/accounts');
  try {
    return privateKeyToAccount(`0x${privateKey.replace(/^0x/, '')}`);
  } catch {
    // The library's message would quote the key.
    throw new SkepError(
      'wallet-key-invalid',
      'That is not a valid private key. Copy it again from the wallet that made it.',
    );
  }
}

/** The key that pays. It goes into the vault and never comes back out. */
export class Wallet {
  readonly #vault: Pick<Vault, 'get' | 'set'>;
  readonly #lock: Lock;

  constructor(vault: Pick<Vault, 'get' | 'set'>, lock: Lock = new KeyedLock()) {
    this.#lock = lock;
    this.#vault = vault;
  }

  async address(): Promise<Hex | undefined> {
    const privateKey = await this.#vault.get(SECRET_NAME);
    return privateKey === undefined ? undefined : (await accountOf(privateKey)).address;
  }

  async account(): Promise<LocalAccount> {
    const privateKey = await this.#vault.get(SECRET_NAME);
    if (privateKey !== undefined) return accountOf(privateKey);
    throw new SkepError(
      'wallet-missing',
      'There is no wallet to pay from. Create one under Payments, or with `skep wallet create`.',
    );
  }

  /** Makes a key, or takes the given one. A stored key may hold funds, so it is never replaced. */
  create(privateKey?: string): Promise<Hex> {
    return this.#lock.run(SECRET_NAME, async () => {
      const existing = await this.address();
      if (existing)
        throw new SkepError(
          'wallet-exists',
          `The wallet ${existing} already exists, and may hold funds. Use it.`,
        );
      const { generatePrivateKey } = await import('viem/accounts');
      const secret = privateKey ?? generatePrivateKey();
      const { address } = await accountOf(secret);
      await this.#vault.set(SECRET_NAME, secret);
      return address;
    });
  }
}
