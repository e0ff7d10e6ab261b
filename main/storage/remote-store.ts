import type { Kysely } from 'kysely';
import type { Database } from './database.ts';

type Tables = { remote_agents: { url: string; id: string; profile: string; created_at: number } };

export interface RemoteRecord<Profile> {
  id: string;
  url: string;
  profile: Profile;
}

/** Agents that run elsewhere, each as it described itself when it was added. */
export class RemoteStore<Profile> {
  readonly #tables: Kysely<Tables>;

  constructor(database: Database) {
    this.#tables = database.$extendTables<Tables>();
  }

  async all(): Promise<RemoteRecord<Profile>[]> {
    const rows = await this.#tables.selectFrom('remote_agents').selectAll().orderBy('created_at').execute();
    return rows.map(({ id, url, profile }) => ({ id, url, profile: JSON.parse(profile) as Profile }));
  }

  /** A known address keeps its id, which is returned. */
  async put(record: RemoteRecord<Profile>): Promise<string> {
    const profile = JSON.stringify(record.profile);
    const { id } = await this.#tables
      .insertInto('remote_agents')
      .values({ ...record, profile, created_at: Date.now() })
      .onConflict((conflict) => conflict.column('url').doUpdateSet({ profile }))
      .returning('id')
      .executeTakeFirstOrThrow();
    return id;
  }

  async remove(id: string): Promise<void> {
    await this.#tables.deleteFrom('remote_agents').where('id', '=', id).execute();
  }
}
