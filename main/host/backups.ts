// A backup is a folder with the data folder's own files, so it can also be put back by hand.
import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { codeOf, messageOf, SkepError } from '../base/errors.ts';
import { KeyedLock } from '../base/keyed-lock.ts';
import { readVaultFile } from '../identity/vault-file.ts';
import { isInside } from '../skills/layout.ts';
import { openDatabase } from '../storage/database.ts';
import { assertIntact, snapshot } from '../storage/snapshot.ts';
import { COPIES } from './home.ts';
import type { Host } from './host.ts';

const DATABASE = 'skep.db';
const JOURNAL = 'skep.db-wal';
const VAULT = 'vault.json';
const MANIFEST = 'backup.json';
/** A project's packages are large, suit one system only, and can be installed again. */
const PACKAGES = /^projects[\\/].+[\\/](node_modules|\.?venv)$/;

const manifestSchema = z.object({
  createdAt: z.int(),
  /** It holds what a restore replaced. */
  replaced: z.boolean().optional(),
});
type Manifest = z.infer<typeof manifestSchema>;
export type Backup = Manifest & { path: string };

const turns = new KeyedLock();

export const backupsFolder = (home: string): string => join(home, 'backups');
const stagingFolder = (home: string): string => join(home, 'restoring');
const nameAt = (time: number): string => `skep-${new Date(time).toISOString().replace(/[:.]/g, '-')}`;

async function readManifest(path: string): Promise<Backup | undefined> {
  try {
    return { ...manifestSchema.parse(JSON.parse(await readFile(join(path, MANIFEST), 'utf8'))), path };
  } catch {
    return undefined;
  }
}

function writeManifest(path: string, manifest: Manifest): Promise<void> {
  return writeFile(join(path, MANIFEST), JSON.stringify(manifest), { flush: true });
}

async function copyIfThere(from: string, to: string, name: string): Promise<void> {
  if (!existsSync(join(from, name))) return;
  const filter = (path: string): boolean => !PACKAGES.test(relative(from, path));
  await cp(join(from, name), join(to, name), { recursive: true, verbatimSymlinks: true, filter });
}

/** `path` appears only once `fill` has finished with it. */
async function buildFolder(path: string, fill: (unfinished: string) => Promise<void>): Promise<void> {
  const unfinished = `${path}.part`;
  await rm(unfinished, { recursive: true, force: true });
  for (const name of COPIES) await mkdir(join(unfinished, name), { recursive: true, mode: 0o700 });
  try {
    await fill(unfinished);
    await rm(path, { recursive: true, force: true });
    await rename(unfinished, path);
  } finally {
    await rm(unfinished, { recursive: true, force: true });
  }
}

export function refuseOnSharedDatabase({ sharing }: Host): void {
  if (!sharing) return;
  throw new SkepError(
    'shared-database',
    "This host's data is in PostgreSQL. Back it up and restore it with pg_dump and pg_restore.",
  );
}

/** Those in the data folder, newest first. */
export async function listBackups(home: string): Promise<Backup[]> {
  const folder = backupsFolder(home);
  const names = existsSync(folder) ? await readdir(folder) : [];
  const found = await Promise.all(names.map((name) => readManifest(join(folder, name))));
  return found.filter((backup) => backup !== undefined).sort((one, other) => other.createdAt - one.createdAt);
}

/** With a `passphrase`, the keys in it open on any computer. Without, they are protected as they are now. */
export function createBackup(host: Host, options: { folder?: string; passphrase?: string }): Promise<Backup> {
  refuseOnSharedDatabase(host);
  const { home } = host;
  const { folder = backupsFolder(home), passphrase } = options;
  if (!isAbsolute(folder) || COPIES.some((name) => isInside(join(home, name), resolve(folder)))) {
    throw new SkepError(
      'backup-folder',
      `A backup cannot go in ${folder}. Give the full path of a folder outside Skep's copies of skills and projects.`,
    );
  }
  return turns.run(home, async () => {
    const manifest = { createdAt: Date.now() };
    const path = join(folder, nameAt(manifest.createdAt));
    await buildFolder(path, async (backup) => {
      // A key is stored before its record, so a vault copied later holds every key that the database names.
      await snapshot(join(home, DATABASE), join(backup, DATABASE));
      if (passphrase !== undefined) await host.vault.saveCopy(join(backup, VAULT), passphrase);
      else await copyIfThere(home, backup, VAULT);
      for (const name of COPIES) await copyIfThere(home, backup, name);
      await writeManifest(backup, manifest);
    }).catch((error) => {
      if (error instanceof SkepError) throw error;
      throw new SkepError(
        'backup-failed',
        `Cannot write a backup in ${folder}: ${messageOf(error)}. Check its permissions and free space.`,
      );
    });
    return { ...manifest, path };
  });
}

/** Copies and checks a backup. It takes effect at the next start, when nothing has the files open. */
export function stageRestore(home: string, path: string): Promise<void> {
  return turns.run(home, async () => {
    const backup = await readManifest(path);
    if (!backup)
      throw new SkepError(
        'not-a-backup',
        `${path} is not a Skep backup. Choose the folder that holds ${MANIFEST}.`,
      );
    await buildFolder(stagingFolder(home), async (staged) => {
      for (const name of [DATABASE, JOURNAL, VAULT, ...COPIES, MANIFEST])
        await copyIfThere(path, staged, name);
      if ((await stat(join(path, DATABASE))).size === 0) throw new Error('its database is empty');
      await readVaultFile(join(staged, VAULT));
      const database = await openDatabase(join(staged, DATABASE));
      try {
        await assertIntact(database);
      } finally {
        await database.destroy();
      }
    }).catch((error) => {
      if (codeOf(error) === 'database-newer') throw error;
      const cause = messageOf(error instanceof SkepError ? (error.cause ?? error) : error);
      throw new SkepError(
        'backup-unusable',
        `Cannot restore ${path}: ${cause}. Nothing was changed; choose another backup.`,
      );
    });
  });
}

export function stagedRestore(home: string): Promise<Backup | undefined> {
  return readManifest(stagingFolder(home));
}

export function cancelRestore(home: string): Promise<void> {
  return turns.run(home, async () => {
    await rm(join(stagingFolder(home), MANIFEST), { force: true });
    await rm(stagingFolder(home), { recursive: true, force: true });
  });
}

/** Swaps a staged backup in, and keeps what it replaces as a backup. If interrupted, it carries on next time. */
export async function finishRestore(home: string): Promise<void> {
  if (!(await stagedRestore(home))) return;
  const staged = stagingFolder(home);
  const replaced = join(staged, 'replaced');
  await mkdir(replaced, { recursive: true, mode: 0o700 });
  for (const name of [DATABASE, VAULT, ...COPIES].filter((each) => existsSync(join(staged, each)))) {
    for (const current of name === DATABASE ? [JOURNAL, 'skep.db-shm', DATABASE] : [name]) {
      if (existsSync(join(home, current))) await rename(join(home, current), join(replaced, current));
    }
    await rename(join(staged, name), join(home, name));
  }
  if (existsSync(join(replaced, DATABASE))) {
    const createdAt = Date.now();
    await writeManifest(replaced, { createdAt, replaced: true });
    await mkdir(backupsFolder(home), { recursive: true });
    await rename(replaced, join(backupsFolder(home), nameAt(createdAt)));
  }
  await cancelRestore(home);
}
