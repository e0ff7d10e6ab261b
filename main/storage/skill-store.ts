import type { Compilable, Kysely } from 'kysely';
import type { Database } from './database.ts';
import { sharedCommits } from './shared-commits.ts';

export interface SkillDraft {
  path: string;
  text: string;
  /** The digest of the file that the draft began from; null for a new file. */
  base: string | null;
}

type Files = { name: string; text: string }[];

type Tables = {
  skill_versions: {
    folder: string;
    path: string;
    revision: string;
    text: string;
    created_at: number;
    taken_at?: number | null;
  };
  skill_drafts: SkillDraft & { folder: string };
};

/** Earlier versions of a skill's files, and text that is not saved yet. */
export class SkillStore {
  readonly #tables: Kysely<Tables>;
  readonly #commit: ReturnType<typeof sharedCommits>;

  constructor(database: Database) {
    this.#commit = sharedCommits(database);
    this.#tables = database.$extendTables<Tables>();
  }

  /** A revision that is already known keeps its date. */
  addVersion(folder: string, revision: string, files: Files): Promise<void> {
    return this.#commit([this.#insertion(folder, revision, files)]);
  }

  /** Also notes that an agent now runs this revision. */
  takeVersion(folder: string, revision: string, files: Files): Promise<void> {
    const marking = this.#tables
      .updateTable('skill_versions')
      .set({ taken_at: Date.now() })
      .where((where) => where.and({ folder, revision }));
    return this.#commit([this.#insertion(folder, revision, files), marking]);
  }

  /** The files of the revision that was last taken, if any was. */
  lastTaken(folder: string): Promise<Files> {
    const ofFolder = this.#tables.selectFrom('skill_versions').where('folder', '=', folder);
    const newest = ofFolder
      .select('revision')
      .where('taken_at', 'is not', null)
      .orderBy('taken_at', 'desc')
      .limit(1);
    return ofFolder.select(['path as name', 'text']).where('revision', '=', newest).execute();
  }

  /** Newest first. */
  async versions(folder: string, path: string): Promise<{ revision: string; createdAt: number }[]> {
    const rows = await this.#tables
      .selectFrom('skill_versions')
      .select(['revision', 'created_at'])
      .where((where) => where.and({ folder, path }))
      .orderBy('created_at', 'desc')
      .execute();
    return rows.map(({ revision, created_at }) => ({ revision, createdAt: Number(created_at) }));
  }

  async versionText(folder: string, path: string, revision: string): Promise<string | undefined> {
    const row = await this.#tables
      .selectFrom('skill_versions')
      .select('text')
      .where((where) => where.and({ folder, path, revision }))
      .executeTakeFirst();
    return row?.text;
  }

  drafts(folder: string): Promise<SkillDraft[]> {
    return this.#tables
      .selectFrom('skill_drafts')
      .select(['path', 'text', 'base'])
      .where('folder', '=', folder)
      .execute();
  }

  async keepDraft(folder: string, { path, text, base }: SkillDraft): Promise<void> {
    await this.#tables
      .insertInto('skill_drafts')
      .values({ folder, path, text, base })
      .onConflict((conflict) => conflict.columns(['folder', 'path']).doUpdateSet({ text, base }))
      .execute();
  }

  /** Deletes a folder's versions and drafts. */
  async forget(folder: string): Promise<void> {
    for (const table of ['skill_versions', 'skill_drafts'] as const) {
      await this.#tables.deleteFrom(table).where('folder', '=', folder).execute();
    }
  }

  async dropDraft(folder: string, path: string): Promise<void> {
    await this.#tables
      .deleteFrom('skill_drafts')
      .where((where) => where.and({ folder, path }))
      .execute();
  }

  #insertion(folder: string, revision: string, files: Files): Compilable {
    const created_at = Date.now();
    return this.#tables
      .insertInto('skill_versions')
      .values(files.map(({ name, text }) => ({ folder, path: name, revision, text, created_at })))
      .onConflict((conflict) => conflict.doNothing());
  }
}
