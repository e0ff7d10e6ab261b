import { createPrivateKey, createPublicKey, randomUUID, sign } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import bs58 from 'bs58';
import { expect, test } from 'vitest';
import { verifySignature } from '../../main/identity/signing.ts';
import { openAccess } from '../support/access.ts';

const bytes = Buffer.from('a result');
const quiz = { id: randomUUID(), name: 'Quiz' };

test('the owner and an agent keep their DIDs and keys across a restart', async () => {
  const { identities, database, home } = await openAccess();
  const [owner, racedOwner, [agent]] = await Promise.all([
    identities.owner(),
    identities.owner(),
    identities.create([quiz]),
  ]);
  expect(racedOwner.did).toBe(owner.did);
  expect(agent.did).toBe(`did:bindu:skep:quiz:${quiz.id}`);

  const restarted = (await openAccess(database, home)).identities;
  expect((await restarted.owner()).sign(bytes)).toBe(owner.sign(bytes));
  expect((await restarted.create([quiz]))[0].publicKey).toBe(agent.publicKey);
  expect(verifySignature(agent.publicKey, bytes, (await restarted.load(agent.did)).sign(bytes))).toBe(true);
});

test('rotation keeps the DID, reaches whoever holds the identity, and remembers the old public key', async () => {
  const { identities } = await openAccess();
  const [agent] = await identities.create([quiz]);
  const { did, publicKey: oldKey } = agent;
  const oldExport = await identities.export(did, 'correct horse');
  await identities.rotate(did);

  expect(verifySignature(oldKey, bytes, agent.sign(bytes))).toBe(false);
  expect(verifySignature(agent.publicKey, bytes, agent.sign(bytes))).toBe(true);
  expect(await identities.record(did)).toMatchObject({ publicKey: agent.publicKey, retiredKeys: [oldKey] });
  await expect(identities.import(oldExport, 'correct horse')).rejects.toMatchObject({ code: 'key-retired' });
});

test('an export opens on another host, with its passphrase only', async () => {
  const [here, there] = [(await openAccess()).identities, (await openAccess()).identities];
  const agent = await here.rotate((await here.create([quiz]))[0].did);
  const file = await here.export(agent.did, 'correct horse');

  await expect(there.import(file, 'wrong')).rejects.toMatchObject({ code: 'wrong-passphrase' });
  for (const damaged of ['', file.slice(0, 200), JSON.stringify({ ...JSON.parse(file), cost: 40 })]) {
    await expect(there.import(damaged, 'correct horse')).rejects.toMatchObject({
      code: 'identity-file-invalid',
    });
  }
  expect(await there.record(agent.did)).toBeUndefined();

  expect((await there.import(file, 'correct horse')).sign(bytes)).toBe(agent.sign(bytes));
  expect(await there.record(agent.did)).toEqual(await here.record(agent.did));
});

test('a forgotten key is gone, and a lost one is never replaced unasked', async () => {
  const { identities, database, home } = await openAccess();
  const [owner, [agent]] = [await identities.owner(), await identities.create([quiz])];
  await identities.forget(agent.did);
  await expect(identities.load(agent.did)).rejects.toMatchObject({ code: 'key-missing' });

  rmSync(join(home, 'vault.json'));
  const restarted = (await openAccess(database, home)).identities;
  await expect(restarted.owner()).rejects.toMatchObject({ code: 'key-missing' });
  await restarted.rotate(owner.did);
  expect((await restarted.owner()).did).toBe(owner.did);
});

test('the PEM pair is the same key, and the private half needs its passphrase', async () => {
  const { identities } = await openAccess();
  const [agent] = await identities.create([quiz]);
  const { privatePem, publicPem } = await identities.pem(agent.did, 'one-off');
  expect(privatePem).toContain('BEGIN ENCRYPTED PRIVATE KEY');
  const key = createPrivateKey({ key: privatePem, passphrase: 'one-off' });
  expect(bs58.encode(sign(null, bytes, key))).toBe(agent.sign(bytes));
  expect(createPublicKey(publicPem).equals(createPublicKey(key))).toBe(true);
});
