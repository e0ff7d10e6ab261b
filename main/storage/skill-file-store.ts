import type { Kysely } from 'kysely';
import type { Database } from './database.ts';

export interface StoredFile {
  /** From the skill's root, with forward slashes. */
  path: string;
  digest: string;
  executable: number;
}

type Tables = { skill_files: StoredFile & { folder: string; content: Buffer } };

export function isSameFile(one: StoredFile, other: StoredFile | undefined): boolean {
  return one.digest === other?.digest && one.executable === other.executable;
}

/** The files of skill folders, where hosts share them. */
export class SkillFileStore {
  readonly #tables: Kysely<Tables>;

  constructor(database: Database) {
    this.#tables = database.$extendTables<Tables>();
  }

  async files(folder: string): Promise<Map<string, StoredFile>> {
    const query = this.#tables.selectFrom('skill_files').where('folder', '=', folder);
    const rows = await query.select(['path', 'digest', 'executable']).execute();
    return new Map(rows.map((row) => [row.path, row]));
  }

  async content(folder: string, path: string): Promise<Buffer | undefined> {
    const query = this.#tables.selectFrom('skill_files').where((where) => where.and({ folder, path }));
    return (await query.select('content').executeTakeFirst())?.content;
  }

  /** Makes the folder hold just `files`, in one commit. Only those that differ are read. */
  async replace(folder: string, files: StoredFile[], read: (path: string) => Promise<Buffer>): Promise<void> {
    const write = async (tables: Kysely<Tables>): Promise<void> => {
      const former = await new SkillFileStore(tables.$pickTables<never>()).files(folder);
      for (const file of files) {
        if (!isSameFile(file, former.get(file.path))) {
          const row = { ...file, folder, content: await read(file.path) };
          await tables
            .insertInto('skill_files')
            .values(row)
            .onConflict((conflict) => conflict.columns(['folder', 'path']).doUpdateSet(row))
            .execute();
        }
        former.delete(file.path);
      }
      if (former.size === 0) return;
      await tables
        .deleteFrom('skill_files')
        .where('folder', '=', folder)
        .where('path', 'in', [...former.keys()])
        .execute();
    };
    await (this.#tables.isTransaction ? write(this.#tables) : this.#tables.transaction().execute(write));
  }
}
