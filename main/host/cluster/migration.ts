import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { SkepError, messageOf } from '../../base/errors.ts';
import { Cluster } from '../../cluster/cluster.ts';
import { copyTables } from '../../cluster/copy.ts';
import { withFolders } from '../../cluster/shared-agent-store.ts';
import { vaultIn } from '../../cluster/shared-vault.ts';
import { sharedNameOf, storeFolder } from '../../cluster/skill-mirror.ts';
import { Identities } from '../../identity/identities.ts';
import { checkNewPassphrase } from '../../identity/passphrase.ts';
import { readVaultFile } from '../../identity/vault-file.ts';
import { Vault, openVault } from '../../identity/vault.ts';
import { AgentStore, type AgentRecord } from '../../storage/agent-store.ts';
import { openDatabase, type Database } from '../../storage/database.ts';
import { unusable } from '../../storage/postgres.ts';
import { setting, type Setting } from '../../storage/settings-store.ts';
import { inStatements } from '../../storage/statements.ts';
import { inStates, loadTasks } from '../../storage/task-store.ts';
import type { TaskTables } from '../../storage/task-tables.ts';
import { lockFolder } from '../folder-lock.ts';
import { SKILL_COPIES } from '../home.ts';

const migrationSchema = z.object({
  /** The data folder that was copied. */
  from: z.string(),
  at: z.number(),
  rows: z.record(z.string(), z.number()),
  /** `shareable` is false for an agent that hosts on a shared database cannot start. */
  agents: z.array(z.object({ name: z.string(), did: z.string(), shareable: z.boolean() })),
});

/** `copied` is false when an earlier run had already finished. */
export type Migration = z.infer<typeof migrationSchema> & { copied: boolean };

interface Source {
  home: string;
  database: Database;
  vault: Vault;
}

/**
 * Copies a data folder into an empty database in one transaction, so an interrupted run leaves nothing behind.
 * `passphrase` protects the keys there, and opens the folder's own unless the keychain does.
 */
export async function migrateFolder(folder: string, url: string, passphrase = ''): Promise<Migration> {
  if (!existsSync(join(folder, 'skep.db'))) {
    throw new SkepError('no-data', `${folder} holds no Skep data. Set SKEP_HOME to the folder to copy.`);
  }
  if (!passphrase) {
    throw new SkepError(
      'no-passphrase',
      'The copied keys need a passphrase. Set SKEP_PASSPHRASE as the hosts will have it.',
    );
  }
  const resources = new AsyncDisposableStack();
  try {
    const home = await realpath(folder);
    resources.use(lockFolder(home));
    const database = resources.adopt(await openDatabase(join(home, 'skep.db')), (open) => open.destroy());
    const inKeychain = (await readVaultFile(join(home, 'vault.json')))?.protection.backend === 'keychain';
    if (inKeychain) checkNewPassphrase(passphrase);
    const opening = openVault({ home, passphrase: inKeychain ? undefined : passphrase });
    const vault = resources.adopt(await opening, (open) => open.close());
    const cluster = resources.use(await Cluster.join({ url }));
    cluster.stopWaiting();
    return await cluster
      .exclusively('first start', () => copyOnce({ home, database, vault }, cluster, passphrase))
      .catch((error) => {
        throw unusable(cluster.postgres.place, error);
      });
  } finally {
    await resources.disposeAsync();
  }
}

async function copyOnce(source: Source, cluster: Cluster, passphrase: string): Promise<Migration> {
  const { database: target, place } = cluster.postgres;
  const noteIn = (database: Database): Setting<z.infer<typeof migrationSchema> | undefined> =>
    setting(database, 'migration', migrationSchema.optional());
  const earlier = await noteIn(target).get();
  if (earlier?.from === source.home) return { ...earlier, copied: false };
  if (await vaultIn(target, place).read()) {
    throw new SkepError(
      'database-in-use',
      `${place} is already in use by Skep. Migrate to an empty database.`,
    );
  }

  const records = await new AgentStore(source.database).all();
  for (const { id } of records) await cluster.jobs.createQueue(id);
  return target.transaction().execute(async (transaction) => {
    const rows = await copyTables(source.database, transaction);
    const keys = vaultIn(transaction, place);
    await keys.write(await source.vault.sealedCopy(passphrase));
    const vault = new Vault(keys, await keys.read());
    await vault.unlock(passphrase);
    const identities = new Identities(transaction, vault);
    for (const record of records) {
      await identities.load(record.did);
      await copySkills(record, source.home, transaction);
      await queueUnsettled(record.id, cluster, transaction);
    }
    const agents = records
      .filter(({ removedAt }) => !removedAt)
      .map(({ name, did, skills, settings }) => ({
        name,
        did,
        shareable: skills.length > 0 && settings.core !== 'bindu',
      }));
    const migration = { from: source.home, at: Date.now(), rows, agents };
    await noteIn(transaction).set(migration);
    return { ...migration, copied: true };
  });
}

async function copySkills(record: AgentRecord, home: string, transaction: Database): Promise<void> {
  const shared = await withFolders(record, async (folder) => {
    const name = sharedNameOf(folder, join(home, SKILL_COPIES));
    // A removed agent's folder may be long gone.
    if (record.removedAt && !existsSync(folder)) return name;
    await storeFolder(transaction, name, folder).catch((cause) => {
      const reason = `Cannot copy the skill of ${record.name} from ${folder}: ${messageOf(cause)}. Put it back, or remove the agent.`;
      throw new SkepError('skill-broken', reason, { cause });
    });
    return name;
  });
  await new AgentStore(transaction).save(shared);
}

/** A task that was working gets a job too, and is then settled as after any crash. */
async function queueUnsettled(agentId: string, { jobs }: Cluster, transaction: Database): Promise<void> {
  const tables = transaction.$extendTables<TaskTables>();
  const unsettled = inStates(tables.selectFrom('tasks'), ['submitted', 'working']).where(
    'agent_id',
    '=',
    agentId,
  );
  for (const rows of inStatements(await unsettled.select('key').orderBy('key').execute())) {
    const own = tables.selectFrom('tasks').where(
      'key',
      'in',
      rows.map(({ key }) => key),
    );
    await jobs.enqueue(transaction, agentId, await loadTasks(tables, own));
  }
}
