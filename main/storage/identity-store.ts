import type { Kysely } from 'kysely';
import type { Database } from './database.ts';
import { sharedCommits } from './shared-commits.ts';

export interface IdentityRecord {
  did: string;
  publicKey: string;
  /** Earlier public keys, oldest first. They check results signed before a rotation, and admit no request. */
  retiredKeys: string[];
  createdAt: number;
}

type Tables = { identities: { did: string; public_key: string; retired_keys: string; created_at: number } };

export class IdentityStore {
  readonly #tables: Kysely<Tables>;
  readonly #commit: ReturnType<typeof sharedCommits>;

  constructor(database: Database) {
    this.#commit = sharedCommits(database);
    this.#tables = database.$extendTables<Tables>();
  }

  async get(did: string): Promise<IdentityRecord | undefined> {
    const row = await this.#tables
      .selectFrom('identities')
      .selectAll()
      .where('did', '=', did)
      .executeTakeFirst();
    return (
      row && {
        did,
        publicKey: row.public_key,
        retiredKeys: JSON.parse(row.retired_keys) as string[],
        createdAt: row.created_at,
      }
    );
  }

  async put({ did, publicKey, retiredKeys, createdAt }: IdentityRecord): Promise<void> {
    const row = {
      did,
      public_key: publicKey,
      retired_keys: JSON.stringify(retiredKeys),
      created_at: createdAt,
    };
    const upsert = this.#tables
      .insertInto('identities')
      .values(row)
      .onConflict((conflict) => conflict.column('did').doUpdateSet(row));
    await this.#commit([upsert]);
  }
}
