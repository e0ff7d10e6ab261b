import type { Kysely } from 'kysely';
import type { Database } from './database.ts';

export interface SkillSource {
  folder: string;
  /** A linked folder is the owner's and is never deleted. Any other is a copy in the data folder. */
  linked: boolean;
}

export interface AgentRecord {
  id: string;
  name: string;
  did: string;
  skills: SkillSource[];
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
    settings: string;
    wanted_running: number;
    created_at: number;
    removed_at: number | null;
  };
};

export class AgentStore {
  readonly #database: Kysely<AgentTables>;

  constructor(database: Database) {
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
      skills: JSON.parse(row.skills) as SkillSource[],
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
      settings: JSON.stringify(agent.settings),
      wanted_running: Number(agent.wantedRunning),
      created_at: agent.createdAt,
      removed_at: agent.removedAt ?? null,
    };
    await this.#database
      .insertInto('agents')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      .execute();
  }

  /** Its logs and heartbeats go with it. */
  async delete(id: string): Promise<void> {
    const tables = this.#database.$extendTables<{ logs: { source: string }; vitals: { agent_id: string } }>();
    await tables.deleteFrom('logs').where('source', '=', id).execute();
    await tables.deleteFrom('vitals').where('agent_id', '=', id).execute();
    await tables.deleteFrom('agents').where('id', '=', id).execute();
  }
}
