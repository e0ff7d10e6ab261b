import { AgentStore, type AgentRecord, type SkillFolder } from '../storage/agent-store.ts';
import type { Cluster } from './cluster.ts';
import type { SkillMirror } from './skill-mirror.ts';

/** Stores a skill under its shared name, and hands it out as the folder of this host's copy. */
export class SharedAgentStore extends AgentStore {
  readonly #cluster: Cluster;
  readonly #mirror: SkillMirror;
  #saves: Promise<unknown> = Promise.resolve();

  constructor(cluster: Cluster, mirror: SkillMirror) {
    super(cluster.postgres.database);
    this.#cluster = cluster;
    this.#mirror = mirror;
  }

  /** Never older than a save that this host has begun, which it would otherwise undo in memory. */
  override async all(): Promise<AgentRecord[]> {
    const saves = this.#saves;
    await saves;
    const stored = await super.all();
    const records = await Promise.all(
      stored.map((record) => withFolders(record, (name) => this.#mirror.folderOf(name))),
    );
    return saves === this.#saves ? records : this.all();
  }

  override save(agent: AgentRecord): Promise<void> {
    const saved = this.#saves.then(async () =>
      super.save(await withFolders(agent, (folder) => this.#mirror.push(folder))),
    );
    this.#saves = saved.catch(() => undefined);
    return saved;
  }

  override async delete(id: string): Promise<void> {
    const { own = [], other = [] } = Object.groupBy(await super.all(), (agent) =>
      agent.id === id ? 'own' : 'other',
    );
    await super.delete(id);
    await this.#cluster.jobs.deleteQueue(id);
    const inUse = new Set(other.flatMap(({ skills }) => skills.map(({ folder }) => folder)));
    for (const { folder } of own.flatMap(({ skills }) => skills))
      if (!inUse.has(folder)) await this.#mirror.forget(folder);
  }
}

export async function withFolders(
  agent: AgentRecord,
  map: (folder: string) => Promise<string>,
): Promise<AgentRecord> {
  const mapped = agent.skills.map(async ({ folder }): Promise<SkillFolder> => ({
    folder: await map(folder),
    linked: false,
  }));
  return { ...agent, skills: await Promise.all(mapped) };
}
