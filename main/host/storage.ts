import { join } from 'node:path';
import type { ClusterOptions } from '../cluster/cluster.ts';
import { readVault, unlockAtStart, type Vault } from '../identity/vault.ts';
import { openDatabase, type Database } from '../storage/database.ts';
import { LocalTaskStore } from '../storage/local-task-store.ts';
import type { SqlTaskStore } from '../storage/task-store.ts';
import { finishRestore } from './backups.ts';
import type { Sharing } from './cluster/sharing.ts';
import { lockFolder } from './folder-lock.ts';
import { followMove } from './relocation.ts';

export interface StorageOptions {
  home: string;
  env: NodeJS.ProcessEnv;
  /** A PostgreSQL database that other hosts may share, in place of the data folder's own. */
  cluster?: ClusterOptions;
}

/** Where a host keeps its data. The host that is opened on it releases it. */
export interface Storage {
  resources: AsyncDisposableStack;
  database: Database;
  taskStore: SqlTaskStore;
  vault: Vault;
  /** Stretching a passphrase or asking the keychain takes a while, which the caller can spend on other work. */
  unlocking?: Promise<void>;
  sharing?: Sharing;
}

export async function openStorage({ home, env, cluster }: StorageOptions): Promise<Storage> {
  await using resources = new AsyncDisposableStack();
  resources.use(lockFolder(home));
  if (cluster) {
    const { Sharing } = await import('./cluster/sharing.ts');
    const sharing = await Sharing.open({ ...cluster, home, env }, resources);
    const { postgres, taskStore } = sharing.cluster;
    const { vault } = sharing;
    return { resources: resources.move(), database: postgres.database, taskStore, vault, sharing };
  }

  await finishRestore(home);
  const vault = await readVault(home);
  const unlocking = unlockAtStart(vault, env.SKEP_PASSPHRASE);
  const unlockEnded = Promise.allSettled([unlocking]);
  resources.defer(async () => void (await Promise.all([vault.close(), unlockEnded])));
  const database = resources.adopt(await openDatabase(join(home, 'skep.db')), (open) => open.destroy());
  await followMove(database, home);
  const taskStore = resources.adopt(await LocalTaskStore.open(database), ({ writer }) => writer.idle());
  return { resources: resources.move(), database, taskStore, vault, unlocking };
}
