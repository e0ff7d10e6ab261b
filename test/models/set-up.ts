import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openVault } from '../../main/identity/vault.ts';
import { openDatabase } from '../../main/storage/database.ts';
import { type ModelServerOptions, type Script, startModelServer } from '../support/model-server.ts';
import { scratchFolder } from '../support/scratch.ts';

export async function openStores() {
  const home = scratchFolder();
  const database = await openDatabase(join(home, 'skep.db'));
  onTestFinished(() => database.destroy());
  return { home, database, vault: await openVault({ home, passphrase: 'test passphrase' }) };
}

export async function modelServer(script?: Script, options?: ModelServerOptions) {
  const server = await startModelServer(script, options);
  onTestFinished(server.close);
  return server;
}
