import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openVault } from '../../main/identity/vault.ts';
import { startKeyring, useSessionBus } from '../support/keyring.ts';
import { scratchFolder } from '../support/scratch.ts';

async function open(home: string, passphrase?: string) {
  const vault = await openVault({ home, passphrase });
  onTestFinished(() => vault.close());
  return vault;
}

async function openUnlocked(home: string) {
  const vault = await open(home);
  await vault.unlocked;
  return vault;
}

async function homeWithSecret(secret = 'sk-first') {
  const home = scratchFolder();
  await (await openUnlocked(home)).set('api-key', secret);
  return home;
}

const vaultText = (home: string) => readFileSync(join(home, 'vault.json'), 'utf8');

test('each data folder has its own keychain entry, which survives a restart of the keychain', async (context) => {
  const keyring = await startKeyring(context);
  const [first, second] = [await homeWithSecret(), await homeWithSecret('sk-second')];
  expect(new Set(keyring.secrets()).size).toBe(2);
  for (const secret of ['sk-first', ...keyring.secrets()]) expect(vaultText(first)).not.toContain(secret);

  await keyring.stop();
  await keyring.start();
  const vault = await openUnlocked(first);
  expect(vault.status()).toEqual({ backend: 'keychain', locked: false, needsNewPassphrase: false });
  expect(await vault.get('api-key')).toBe('sk-first');
  expect(await (await openUnlocked(second)).get('api-key')).toBe('sk-second');
});

test("a copy of a data folder opens, and cannot harm the original's secrets", async (context) => {
  await startKeyring(context);
  const [original, copy] = [await homeWithSecret(), scratchFolder()];
  cpSync(original, copy, { recursive: true });
  const vault = await openUnlocked(copy);
  expect(await vault.get('api-key')).toBe('sk-first');
  await vault.delete('api-key');
  await vault.protect('a new passphrase');
  expect(await (await openUnlocked(original)).get('api-key')).toBe('sk-first');
});

test.for(['stop', 'lock'] as const)(
  'after a keychain %s, the vault is locked until it is back',
  async (fault, context) => {
    const keyring = await startKeyring(context);
    const home = await homeWithSecret();
    const stored = vaultText(home);
    await keyring[fault]();

    const vault = await open(home);
    expect(vault.status()).toMatchObject({ backend: 'keychain', locked: true, needsNewPassphrase: false });
    await expect(vault.set('api-key', 'other')).rejects.toMatchObject({ code: 'vault-locked' });
    await expect(vault.unlock('some passphrase')).rejects.toMatchObject({ code: 'vault-backend' });
    expect(vaultText(home)).toBe(stored);

    await keyring.stop();
    await keyring.start();
    await vault.unlock();
    expect(await vault.get('api-key')).toBe('sk-first');
  },
);

test('a hung keychain leaves the vault locked, and its late answer unlocks it', async (context) => {
  const keyring = await startKeyring(context);
  const home = await homeWithSecret();
  keyring.freeze();
  const vault = await open(home);
  expect(vault.status()).toMatchObject({ locked: true, keychainProblem: 'it has not answered yet' });
  keyring.thaw();
  await vault.unlocked;
  expect(await vault.get('api-key')).toBe('sk-first');
});

test('a lost keychain entry is reported, and the vault is not replaced', async (context) => {
  const keyring = await startKeyring(context);
  const home = await homeWithSecret();
  const stored = vaultText(home);
  keyring.clear();
  await expect((await open(home)).unlock()).rejects.toThrow(/no entry "vault-/);
  expect(vaultText(home)).toBe(stored);
  expect(keyring.secrets()).toEqual([]);
});

test('secrets move between the keychain and a passphrase, and the backend never changes by itself', async (context) => {
  await startKeyring(context);
  const home = await homeWithSecret();
  await expect(open(home, 'correct horse')).rejects.toThrow(/keychain.*Unset SKEP_PASSPHRASE/);

  await (await openUnlocked(home)).protect('correct horse');
  expect((await open(home)).status()).toMatchObject({ backend: 'passphrase', locked: true });
  await (await open(home, 'correct horse')).protect();
  expect(await (await openUnlocked(home)).get('api-key')).toBe('sk-first');
});

test.runIf(process.platform === 'linux')(
  'with no keychain, nothing is stored until a passphrase is chosen',
  async () => {
    useSessionBus();
    const home = scratchFolder();
    const vault = await open(home);
    expect(vault.status()).toMatchObject({ locked: true, needsNewPassphrase: true });
    await expect(vault.set('api-key', 'sk-first')).rejects.toMatchObject({ code: 'vault-locked' });
    expect(() => vaultText(home)).toThrow(/ENOENT/);

    await vault.unlock('correct horse');
    await vault.set('api-key', 'sk-first');
    await expect(vault.protect()).rejects.toMatchObject({ code: 'keychain-unusable' });
    expect(await (await open(home, 'correct horse')).get('api-key')).toBe('sk-first');
  },
);
