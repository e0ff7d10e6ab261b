import { type VaultPlace, vaultFileSchema } from '../identity/vault-file.ts';
import { Vault } from '../identity/vault.ts';
import type { Database } from '../storage/database.ts';
import { setting } from '../storage/settings-store.ts';
import type { Cluster } from './cluster.ts';

/** The vault as one setting, sealed just as its file would be. */
export function vaultIn(database: Database, place: string): VaultPlace {
  const stored = setting(database, 'vault', vaultFileSchema.optional());
  return { name: `the keys in ${place}`, read: () => stored.get(), write: (file) => stored.set(file) };
}

export async function openSharedVault(cluster: Cluster, passphrase: string): Promise<Vault> {
  const place: VaultPlace = {
    ...vaultIn(cluster.postgres.database, cluster.postgres.place),
    exclusively: (work) => cluster.exclusively('vault', work),
  };
  const vault = new Vault(place, await place.read());
  await vault.unlock(passphrase);
  return vault;
}
