import { hash } from 'node:crypto';
import { mkdir, readFile, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { SkepError } from '../base/errors.ts';
import { KeyedLock } from '../base/keyed-lock.ts';
import { sizeGuard, walkSkill } from '../skills/files.ts';
import { isHidden, isInside } from '../skills/layout.ts';
import type { Database } from '../storage/database.ts';
import { SkillFileStore, isSameFile, type StoredFile } from '../storage/skill-file-store.ts';

/** A folder from elsewhere gets the same name each time, so that it stays the same agent. */
export function sharedNameOf(folder: string, skillsFolder: string): string {
  return isInside(skillsFolder, folder)
    ? relative(skillsFolder, folder).replaceAll(sep, '/')
    : `from-${hash('sha256', folder).slice(0, 12)}/${basename(folder)}`;
}

/** Hidden files such as `.env` hold secrets, so they stay out of the database. */
async function filesIn(folder: string): Promise<StoredFile[]> {
  const guard = sizeGuard(basename(folder));
  const files: StoredFile[] = [];
  for await (const { path, bytes } of walkSkill(folder)) {
    if (bytes === undefined || isHidden(path)) continue;
    guard(bytes);
    const file = join(folder, path);
    const executable = (await stat(file)).mode & 0o100 ? 1 : 0;
    files.push({ path, executable, digest: hash('sha256', await readFile(file)) });
  }
  return files;
}

export async function storeFolder(database: Database, name: string, folder: string): Promise<void> {
  await new SkillFileStore(database).replace(name, await filesIn(folder), (path) =>
    readFile(join(folder, path)),
  );
}

/** Skills live in the database. Each host runs them from its own copies under `root`, which this keeps in step. */
export class SkillMirror {
  readonly root: string;
  readonly #database: Database;
  readonly #store: SkillFileStore;
  readonly #lock = new KeyedLock();
  /** What each copy held when it last matched the database. */
  readonly #synced = new Map<string, string>();

  constructor(database: Database, root: string) {
    this.root = root;
    this.#database = database;
    this.#store = new SkillFileStore(database);
  }

  /** Stores a folder of the owner's, and returns this host's copy of it. */
  async takeIn(folder: string): Promise<string> {
    const name = sharedNameOf(folder, this.root);
    await this.#lock.run(name, () => storeFolder(this.#database, name, folder));
    return this.pull(name);
  }

  /** The copy's folder, which is written first if this host has not seen it yet. */
  async folderOf(name: string): Promise<string> {
    return this.#synced.has(name) ? within(this.root, name) : this.pull(name);
  }

  /** Stores what was edited in a copy, and returns its name. */
  async push(folder: string): Promise<string> {
    const name = sharedNameOf(folder, this.root);
    await this.#lock.run(name, async () => {
      const contents = JSON.stringify(await filesIn(folder));
      if (contents !== this.#synced.get(name)) await storeFolder(this.#database, name, folder);
      this.#synced.set(name, contents);
    });
    return name;
  }

  pull(name: string): Promise<string> {
    return this.#lock.run(name, async () => {
      const folder = within(this.root, name);
      await mkdir(folder, { recursive: true });
      const wanted = await this.#store.files(name);
      for (const file of await filesIn(folder)) {
        if (isSameFile(file, wanted.get(file.path))) wanted.delete(file.path);
        else if (!wanted.has(file.path)) await rm(join(folder, file.path));
      }
      for (const { path, executable } of wanted.values()) {
        const file = within(folder, path);
        const content = await this.#store.content(name, path);
        await mkdir(dirname(file), { recursive: true });
        if (content) await writeFileAtomic(file, content, { mode: executable ? 0o755 : 0o644, fsync: false });
      }
      this.#synced.set(name, JSON.stringify(await filesIn(folder)));
      return folder;
    });
  }

  /** Brings one copy up to date, or all of them. A skill that this host does not use yet is left. */
  async refresh(name?: string): Promise<void> {
    for (const known of this.#synced.keys()) if (known === (name ?? known)) await this.pull(known);
  }

  forget(name: string): Promise<void> {
    return this.#lock.run(name, () => {
      this.#synced.delete(name);
      return this.#store.replace(name, [], readFile);
    });
  }
}

function within(folder: string, path: string): string {
  const joined = join(folder, path);
  if (isInside(folder, joined)) return joined;
  throw new SkepError(
    'outside-skill',
    `The stored path ${path} leads outside its folder. Add the skill again.`,
  );
}
