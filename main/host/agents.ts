import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { SkepError } from '../base/errors.ts';
import { KeyedLock } from '../base/keyed-lock.ts';
import { freePort } from '../base/listen.ts';
import { unshareable } from '../cluster/errors.ts';
import { makeDid } from '../identity/did.ts';
import { isInside } from '../skills/layout.ts';
import { loadSkill } from '../skills/load.ts';
import type { SkillReport } from '../skills/skill.ts';
import type { AgentRecord, CodeSource, SkillFolder } from '../storage/agent-store.ts';
import { agentSettingsSchema, type AgentSettings } from './agent-settings.ts';
import { unusableSkill } from './agent-skills.ts';
import { purgeProject } from './code/import.ts';
import type { Host } from './host.ts';
import { HostedAgent } from './hosted-agent.ts';

/** Bindu's usual port. */
const FIRST_PORT = 3773;
/** Where a project on Bindu's SDK looks for its core. */
const BINDU_CORE_PORT = 3774;

export interface NewAgent {
  /** The first skill's name unless given. A number is added if it is taken. */
  name?: string;
  /** For the DID; the first skill's author unless given. */
  author?: string;
  skills: SkillFolder[];
  code?: CodeSource;
  settings?: Record<string, unknown>;
}

/** The host's agents. What the owner asks of one here is remembered for the next launch. */
export class Agents {
  /** Where the search starts for an agent that has no port yet. 0 takes any free one. */
  firstPort = FIRST_PORT;
  readonly #host: Host;
  readonly #agents = new Map<string, HostedAgent>();
  readonly #naming = new KeyedLock();
  /** Handed out but perhaps not yet bound, so that agents that start together get different ones. */
  readonly #offeredPorts = new Map<HostedAgent, number>();
  #overrides: Partial<AgentSettings> = {};

  constructor(host: Host) {
    this.#host = host;
  }

  /** Brings the agents in line with their stored records. It starts none. */
  load(): Promise<void> {
    return this.#naming.run('', () => this.#load());
  }

  all(): HostedAgent[] {
    return [...this.#agents.values()].filter((agent) => !agent.record.removedAt);
  }

  removed(): HostedAgent[] {
    return [...this.#agents.values()].filter((agent) => agent.record.removedAt);
  }

  /** By id, which also finds a removed agent, or by name. */
  find(idOrName: string): HostedAgent | undefined {
    const name = idOrName.toLowerCase();
    return this.#agents.get(idOrName) ?? this.all().find((agent) => agent.record.name.toLowerCase() === name);
  }

  get(idOrName: string): HostedAgent {
    const agent = this.find(idOrName);
    if (!agent)
      throw new SkepError('no-agent', `There is no agent named "${idOrName}". "skep list" shows them all.`);
    return agent;
  }

  add(agent: NewAgent): Promise<HostedAgent> {
    return this.#inTurn(async () => this.#create({ ...agent, skills: await this.#own(agent.skills) }));
  }

  /** An agent for each skill, by its real path. The same folder is the same agent every time, even after it was removed. */
  async addEach(sources: SkillFolder[]): Promise<HostedAgent[]> {
    const own = new Map((await this.#own(sources)).map((skill) => [skill.folder, skill]));
    const folderOf = ({ record }: HostedAgent): string | undefined => record.skills[0]?.folder;
    return this.#inTurn(async () => {
      const known = Map.groupBy([...this.all(), ...this.removed()], folderOf);
      const fresh = [...own.values()].filter(({ folder }) => !known.has(folder));
      for (const agent of await this.#createAll(fresh.map((skill) => ({ skills: [skill] }))))
        known.set(folderOf(agent), [agent]);
      const agents = [...own.keys()].flatMap((folder) => known.get(folder)?.[0] ?? []);
      for (const agent of agents) await this.#restore(agent);
      return agents;
    });
  }

  /** A match that was removed is restored. */
  findOrAdd(matches: (record: AgentRecord) => boolean, agent: NewAgent): Promise<HostedAgent> {
    return this.#inTurn(() => {
      const known = [...this.all(), ...this.removed()].find(({ record }) => matches(record));
      return known ? this.#restore(known) : this.#create(agent);
    });
  }

  /** Also for the agents that are added later. */
  overrideAll(overrides: Partial<AgentSettings>): void {
    this.#overrides = overrides;
    for (const agent of this.#agents.values()) agent.override(overrides);
  }

  async start(agent: HostedAgent): Promise<void> {
    if (agent.record.removedAt)
      throw new SkepError('no-agent', `${agent.record.name} was removed. Restore it first.`);
    await agent.save({ wantedRunning: true });
    await agent.start();
  }

  async stop(agent: HostedAgent): Promise<void> {
    await Promise.all([agent.stop(), agent.save({ wantedRunning: false })]);
  }

  /** Starts those that were running. One that cannot start says why on its own card. */
  async resume(): Promise<void> {
    if (this.#host.resources.disposed) return;
    await Promise.allSettled(
      this.all().flatMap((agent) => (agent.record.wantedRunning ? agent.start() : [])),
    );
  }

  rename(agent: HostedAgent, name: string): Promise<void> {
    return this.#inTurn(() => {
      if ((this.find(name) ?? agent) === agent) return agent.save({ name });
      throw new SkepError('name-taken', `There is already an agent named "${name}". Choose another name.`);
    });
  }

  async setSkills(agent: HostedAgent, skills: SkillFolder[]): Promise<void> {
    if (agent.record.code)
      throw new SkepError(
        'code-agent',
        `${agent.record.name} takes its skills from its code. Add them there.`,
      );
    await Promise.all(skills.map(readUsable));
    const own = await this.#own(skills);
    await agent.save({ skills: own });
    await agent.skills.hold(own);
  }

  /** Keeps the key, history and folders, so that `restore` undoes it. */
  async remove(agent: HostedAgent): Promise<void> {
    await agent.save({ removedAt: Date.now() });
    await this.stop(agent);
    agent.skills[Symbol.dispose]();
  }

  restore(agent: HostedAgent): Promise<HostedAgent> {
    return this.#inTurn(() => this.#restore(agent));
  }

  /** Deletes a removed agent's key, history and copied folders for good. */
  async purge(agent: HostedAgent): Promise<void> {
    const { id, did, name, skills, removedAt } = agent.record;
    if (!removedAt) throw new SkepError('not-removed', `${name} is still in use. Remove it first.`);
    const { identities, taskStore, agentStore, skillsFolder } = this.#host;
    await purgeProject(agent);
    await this.#host.colony.memberships.leave(agent);
    await identities.forget(did);
    await taskStore.deleteAgent(id);
    await agentStore.delete(id);
    this.#agents.delete(id);
    const inUse = new Set(
      [...this.#agents.values()].flatMap(({ record }) => record.skills.map(({ folder }) => folder)),
    );
    for (const { folder, linked } of skills) {
      if (inUse.has(folder)) continue;
      await this.#host.skillStore.forget(folder);
      if (linked || folder === skillsFolder || !isInside(skillsFolder, folder)) continue;
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** A port that is free now, and that no other agent counts on. */
  freePort(agent: HostedAgent): Promise<number> {
    return this.#naming.run('ports', async () => {
      const others = this.all().filter((other) => other !== agent);
      const reserved = new Set(
        others.flatMap((other) => other.settings.port ?? this.#offeredPorts.get(other) ?? []),
      );
      const port = await freePort(agent.settings.host, this.firstPort, reserved.add(BINDU_CORE_PORT));
      this.#offeredPorts.set(agent, port);
      return port;
    });
  }

  async close(): Promise<void> {
    for (const agent of this.#agents.values()) agent.skills[Symbol.dispose]();
    await Promise.all(this.all().map((agent) => agent.stop()));
  }

  async #load(): Promise<void> {
    const records = await this.#host.agentStore.all();
    const stored = new Set(records.map(({ id }) => id));
    const purged = [...this.#agents.values()].filter(({ id }) => !stored.has(id));
    await Promise.all(
      records.map((record) => this.#agents.get(record.id)?.adopt(record) ?? this.#open(record)),
    );
    for (const agent of purged) {
      this.#agents.delete(agent.id);
      agent.skills[Symbol.dispose]();
      await agent.stop();
    }
  }

  /** Names and folders are matched one change at a time, across hosts too. */
  #inTurn<Result>(change: () => Promise<Result>): Promise<Result> {
    const cluster = this.#host.sharing?.cluster;
    return this.#naming.run(
      '',
      () => cluster?.exclusively('agents', () => this.#load().then(change)) ?? change(),
    );
  }

  /** Other hosts cannot reach a linked folder, so among them it is stored and each runs a copy. */
  async #own(skills: SkillFolder[]): Promise<SkillFolder[]> {
    return this.#host.sharing?.takeIn(skills) ?? skills;
  }

  async #create(agent: NewAgent): Promise<HostedAgent> {
    const [created] = await this.#createAll([agent]);
    return created as HostedAgent;
  }

  /** Together, so that a thousand agents cost a few writes of the vault and the database, not thousands. */
  async #createAll(agents: NewAgent[]): Promise<HostedAgent[]> {
    const reports = await Promise.all(
      agents.map(async ({ skills, code, settings = {} }) => {
        if (code && this.#host.sharing) throw unshareable('An agent written in code');
        agentSettingsSchema.parse(settings);
        return Promise.all(skills.map(readUsable));
      }),
    );
    const claimName = this.#nameClaims();
    const subjects = agents.map(({ name, author, ...rest }, index) => ({
      ...rest,
      id: randomUUID(),
      name: claimName(name ?? reports[index]?.[0]?.skill?.name ?? 'agent'),
      author: author ?? reports[index]?.[0]?.skill?.author,
    }));
    await this.#host.identities.create(subjects);
    const records = subjects.map(({ author, settings = {}, ...rest }): AgentRecord => {
      const did = makeDid({ ...rest, author });
      return { ...rest, did, settings, wantedRunning: false, createdAt: Date.now() };
    });
    await Promise.all(records.map((record) => this.#host.agentStore.save(record)));
    return Promise.all(records.map((record, index) => this.#open(record, reports[index])));
  }

  async #open(record: AgentRecord, justRead?: SkillReport[]): Promise<HostedAgent> {
    const agent = new HostedAgent(this.#host, record);
    agent.override(this.#overrides);
    this.#agents.set(record.id, agent);
    if (!record.removedAt) await agent.skills.hold(record.skills, justRead);
    await agent.engine.recover();
    this.#host.changes.notify('agents');
    return agent;
  }

  async #restore(agent: HostedAgent): Promise<HostedAgent> {
    const { removedAt, name, skills } = agent.record;
    if (!removedAt) return agent;
    await agent.skills.hold(skills);
    await agent.save({ removedAt: undefined, name: this.#nameClaims()(name) });
    return agent;
  }

  /** The function that it returns gives out each free name once. */
  #nameClaims(): (wanted: string) => string {
    const taken = new Set(this.all().map(({ record }) => record.name.toLowerCase()));
    return (wanted) => {
      let name = wanted;
      for (let number = 2; taken.has(name.toLowerCase()); number += 1) name = `${wanted}-${number}`;
      taken.add(name.toLowerCase());
      return name;
    };
  }
}

async function readUsable({ folder }: SkillFolder): Promise<SkillReport> {
  const report = await loadSkill(folder);
  if (!report.skill) throw unusableSkill(report);
  return report;
}
