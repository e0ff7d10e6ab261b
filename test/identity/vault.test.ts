import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openVault } from '../../main/identity/vault.ts';
import { scratchFolder } from '../support/scratch.ts';

const passphrase = 'café 蜂巢';

async function vaultWithSecret() {
  const home = scratchFolder();
  const vault = await openVault({ home, passphrase });
  await vault.set('api-key', 'sk-first');
  return { home, vault, path: join(home, 'vault.json') };
}

test('concurrent changes all last, in a private file that shows neither names nor values', async () => {
  const { home, vault, path } = await vaultWithSecret();
  const names = ['__proto__', 'constructor', '钱包', 'gone'];
  await Promise.all([...names.map((name) => vault.set(name, `value of ${name}`)), vault.delete('gone')]);

  const reopened = await openVault({ home, passphrase: passphrase.normalize('NFD') });
  expect(await Promise.all(names.map((name) => reopened.get(name)))).toEqual([
    'value of __proto__',
    'value of constructor',
    'value of 钱包',
    undefined,
  ]);
  const text = readFileSync(path, 'utf8');
  expect(text + atob(JSON.parse(text).sealed)).not.toMatch(/api-key|sk-first/);
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('without its passphrase the vault is locked, and a wrong one changes nothing', async () => {
  const { home, path } = await vaultWithSecret();
  const stored = readFileSync(path, 'utf8');
  await expect(openVault({ home, passphrase: 'other' })).rejects.toMatchObject({ code: 'wrong-passphrase' });

  const vault = await openVault({ home, passphrase: '' });
  expect(vault.status()).toEqual({ backend: 'passphrase', locked: true, needsNewPassphrase: false });
  const uses = [vault.get('api-key'), vault.delete('api-key'), vault.protect('mine now')];
  await Promise.all(uses.map((use) => expect(use).rejects.toMatchObject({ code: 'vault-locked' })));
  await expect(vault.unlock('other')).rejects.toMatchObject({ code: 'wrong-passphrase' });
  expect(readFileSync(path, 'utf8')).toBe(stored);

  await vault.unlock(passphrase);
  await vault.unlocked;
  expect(await vault.get('api-key')).toBe('sk-first');
});

test('a changed passphrase replaces the old one', async () => {
  const { home, vault } = await vaultWithSecret();
  await vault.protect('second passphrase');
  await expect(openVault({ home, passphrase })).rejects.toMatchObject({ code: 'wrong-passphrase' });
  expect(await (await openVault({ home, passphrase: 'second passphrase' })).get('api-key')).toBe('sk-first');
});

test.for(['', '{"version": 1', '{"version": 2}'])(
  'the unreadable vault %j is reported and kept',
  async (text) => {
    const home = scratchFolder({ 'vault.json': text });
    await expect(openVault({ home, passphrase })).rejects.toMatchObject({ code: 'vault-unusable' });
    expect(readFileSync(join(home, 'vault.json'), 'utf8')).toBe(text);
  },
);

test('a vault saved again by a Windows editor still opens', async () => {
  const { home, path } = await vaultWithSecret();
  writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(await (await openVault({ home, passphrase })).get('api-key')).toBe('sk-first');
});

test('a secret that could not be written is not served as if it had been', async () => {
  const { vault, path } = await vaultWithSecret();
  rmSync(path);
  mkdirSync(path);
  await expect(vault.set('api-key', 'sk-second')).rejects.toMatchObject({ code: 'vault-unusable' });
  expect(await vault.get('api-key')).toBe('sk-first');
});

test('a listener hears of each secret that is read or stored', async () => {
  const { vault } = await vaultWithSecret();
  const heard: string[] = [];
  vault.handled.add((secret) => heard.push(secret));
  await vault.get('api-key');
  await vault.get('absent');
  await vault.set('wallet', '0xsecond');
  expect(heard).toEqual(['sk-first', '0xsecond']);
});

test('a copy opens with its own passphrase', async () => {
  const [{ vault }, home] = [await vaultWithSecret(), scratchFolder()];
  await expect(vault.saveCopy(join(home, 'vault.json'), '')).rejects.toMatchObject({
    code: 'weak-passphrase',
  });
  await vault.saveCopy(join(home, 'vault.json'), 'for the backup');
  expect(await (await openVault({ home, passphrase: 'for the backup' })).get('api-key')).toBe('sk-first');
});
