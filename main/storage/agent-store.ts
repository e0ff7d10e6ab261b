import type { Kysely } from 'kysely';
import type { Database } from './database.ts';
import { sharedCommits } from './shared-commits.ts';

export interface SkillFolder {
  folder: string;
  /** A linked folder is the owner's and is never deleted. Any other is a copy in the data folder. */
  linked: boolean;
}

/** Where a code agent's program comes from, and what it last said of itself. */
export interface CodeSource {
  /** The project that the host runs. Without one, the program is started elsewhere and registers. */
  folder?: string;
  linked?: boolean;
  /** The author and name under which such a program registers. */
  claim?: string;
  description?: string;
  version?: string;
  /** The settings that its code last asked for. */
  declared?: Record<string, unknown>;
  /** The names of its environment variables in the vault. */
  secrets?: string[];
}

export interface AgentRecord {
  id: string;
  name: string;
  did: string;
  skills: SkillFolder[];
  code?: CodeSource;
  /** Only what the owner has set, so that defaults can improve. */
  settings: Record<string, unknown>;
  wantedRunning: boolean;
  createdAt: number;
  removedAt?: number;
}

type AgentTables = {
  agents: {
    id: string;
    name: string;
    did: string;
    skills: string;
    code: string | null;
    settings: string;
    wanted_running: number;
    created_at: number;
    removed_at: number | null;
  };
};

export class AgentStore {
  readonly #database: Kysely<AgentTables>;
  readonly #commit: ReturnType<typeof sharedCommits>;

  constructor(database: Database) {
    this.#commit = sharedCommits(database);
    this.#database = database.$extendTables<AgentTables>();
  }

  async all(): Promise<AgentRecord[]> {
    const rows = await this.#database
      .selectFrom('agents')
      .selectAll()
      .orderBy('created_at')
      .orderBy('name')
      .execute();
    return rows.map((row) => ({
      id: row.id,
      name: row.name,
      did: row.did,
      skills: JSON.parse(row.skills) as SkillFolder[],
      code: row.code === null ? undefined : (JSON.parse(row.code) as CodeSource),
      settings: JSON.parse(row.settings) as AgentRecord['settings'],
      wantedRunning: row.wanted_running === 1,
      createdAt: row.created_at,
      removedAt: row.removed_at ?? undefined,
    }));
  }

  async save(agent: AgentRecord): Promise<void> {
    const row = {
      id: agent.id,
      name: agent.name,
      did: agent.did,
      skills: JSON.stringify(agent.skills),
      code: agent.code ? JSON.stringify(agent.code) : null,
      settings: JSON.stringify(agent.settings),
      wanted_running: Number(agent.wantedRunning),
      created_at: agent.createdAt,
      removed_at: agent.removedAt ?? null,
    };
    const upsert = this.#database
      .insertInto('agents')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row));
    await this.#commit([upsert]);
  }

  /** Its logs and heartbeats go with it. */
  async delete(id: string): Promise<void> {
    const tables = this.#database.$extendTables<{ logs: { source: string }; vitals: { agent_id: string } }>();
    await tables.deleteFrom('logs').where('source', '=', id).execute();
    await tables.deleteFrom('vitals').where('agent_id', '=', id).execute();
    await tables.deleteFrom('agents').where('id', '=', id).execute();
  }
}
