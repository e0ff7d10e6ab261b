import { join } from 'node:path';
import type { EdgePlugin } from '../a2a/served-agent.ts';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { BinduRuntime } from '../bindu/runtime.ts';
import { Access } from '../identity/access.ts';
import { Identities } from '../identity/identities.ts';
import type { Vault } from '../identity/vault.ts';
import { Models } from '../models/models.ts';
import type { Preset } from '../models/presets.ts';
import { McpServers } from '../models/tools/mcp-servers.ts';
import { AgentStore } from '../storage/agent-store.ts';
import type { Database } from '../storage/database.ts';
import { LogStore } from '../storage/log-store.ts';
import { SkillStore } from '../storage/skill-store.ts';
import { TaskIndex } from '../storage/task-index.ts';
import type { SqlTaskStore } from '../storage/task-store.ts';
import { VitalsStore } from '../storage/vitals-store.ts';
import type { AgentFeature } from './agent-feature.ts';
import { Agents } from './agents.ts';
import { startBuiltinCore } from './builtin-core.ts';
import { Changes } from './changes.ts';
import type { Sharing } from './cluster/sharing.ts';
import { CodeAgents } from './code/agents.ts';
import { Colony } from './colony/colony.ts';
import type { Core } from './core.ts';
import { SKILL_COPIES } from './home.ts';
import type { HostedAgent } from './hosted-agent.ts';
import { HOST_SOURCE, Logbook } from './logbook.ts';
import { Market, bidding, charging } from './market/market.ts';
import { Redactor } from './redaction.ts';
import { enforceRetention } from './retention.ts';
import { skillRunners } from './skill-runners.ts';
import type { Storage, StorageOptions } from './storage.ts';
import { Uploads } from './uploads.ts';

const HEARTBEAT_MS = 5_000;
const INDEX_MS = 2_000;

export interface HostOptions extends StorageOptions {
  heartbeatMs?: number;
  /** Where to look for a running model server, in place of the usual ports. */
  localModelServers?: Preset[];
}

/** Everything that lives on one data folder, wired together. */
export class Host implements AsyncDisposable {
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  readonly heartbeatMs: number;
  /** Holds the skill folders that were copied in. */
  readonly skillsFolder: string;
  /** The origin of the panel, the control API and the token endpoint, once they are served. */
  url = '';
  readonly changes = new Changes();
  readonly redactor = new Redactor();
  readonly uploads = new Uploads();

  /** Set when the host shares a PostgreSQL database with others. */
  readonly sharing?: Sharing;
  readonly database: Database;
  readonly agentStore: AgentStore;
  readonly skillStore: SkillStore;
  readonly taskStore: SqlTaskStore;
  readonly taskIndex: TaskIndex;
  readonly vitals: VitalsStore;
  readonly logbook: Logbook;
  readonly log: Log;

  readonly vault: Vault;
  readonly identities: Identities;
  readonly access: Access;

  readonly models: Models;
  readonly mcpServers: McpServers;
  readonly bindu: BinduRuntime;
  readonly market: Market;
  readonly colony: Colony;

  readonly agents = new Agents(this);
  readonly code = new CodeAgents(this);
  readonly features: AgentFeature[] = [skillRunners, this.code.feature, bidding, charging];
  /** Released last to first when the host closes. */
  readonly resources: AsyncDisposableStack;

  /** Starts no agent: see `agents.resume`. */
  static async open(options: HostOptions, storage: Storage): Promise<Host> {
    const { env } = options;
    try {
      await storage.unlocking;
      const host = new Host(options, storage);
      if (env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) {
        (await import('./tracing.ts')).exportTraces(host);
      }
      await host.agents.load();
      await host.market.recover();
      enforceRetention(host);
      return host;
    } catch (error) {
      await storage.resources.disposeAsync();
      throw error;
    }
  }

  private constructor(
    { home, env, heartbeatMs = HEARTBEAT_MS, localModelServers }: HostOptions,
    { resources, database, taskStore, vault, sharing }: Storage,
  ) {
    this.home = home;
    this.env = env;
    this.heartbeatMs = heartbeatMs;
    this.skillsFolder = sharing?.mirror.root ?? join(home, SKILL_COPIES);
    this.resources = resources;

    this.sharing = sharing;
    if (sharing) this.features.unshift(sharing.feature);
    this.database = database;
    this.agentStore = sharing?.agentStore ?? new AgentStore(database);
    this.skillStore = new SkillStore(database);
    this.taskStore = taskStore;
    this.taskIndex = new TaskIndex(taskStore);
    this.vitals = new VitalsStore(database);
    this.logbook = resources.adopt(new Logbook(new LogStore(database), this.redactor), (open) =>
      open.close(),
    );
    this.logbook.stored.add(() => this.changes.notify('logs'));
    this.log = this.logbook.for(HOST_SOURCE);
    for (const [name, value] of Object.entries(env)) {
      if (/(KEY|TOKEN|SECRET|PASSPHRASE|PASSWORD)$/.test(name)) this.redactor.learn(value);
    }

    this.vault = vault;
    vault.handled.add((secret) => this.redactor.learn(secret));
    this.identities = new Identities(database, vault);
    this.access = new Access(database, this.identities, sharing?.access);

    this.models = new Models(database, vault, env, localModelServers, sharing?.cluster.lock);
    this.models.spent.add(() => this.changes.notify('models'));
    this.mcpServers = resources.adopt(new McpServers(database, vault), (open) => open.close());
    this.bindu = resources.adopt(new BinduRuntime(home), (open) => open.close());
    this.market = resources.use(new Market(this));
    this.colony = new Colony(this);
    this.features.push(this.colony.feature, this.colony.memberships.feature);

    resources.adopt(setInterval(() => this.#indexWhileIdle(), INDEX_MS).unref(), clearInterval);
    resources.use(this.code);
    resources.defer(() => this.agents.close());
  }

  async startCore(agent: HostedAgent, plugins: EdgePlugin[], signal: AbortSignal): Promise<Core> {
    const port = agent.settings.port ?? (await this.agents.freePort(agent));
    if (agent.settings.core === 'builtin') return startBuiltinCore(agent, port, plugins);
    const { startBinduCore } = await import('./bindu-core.ts');
    return startBinduCore(agent, port, signal);
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.taskStore.writer.stopRetrying();
    this.sharing?.cluster.stopWaiting();
    return this.resources.disposeAsync();
  }

  /** A search first indexes whatever is left, so this only spreads that work over quiet moments. */
  #indexWhileIdle(): void {
    const idle = (): boolean => !this.resources.disposed && this.taskStore.writer.quietMs > INDEX_MS / 2;
    if (idle()) this.taskIndex.catchUp(idle).catch((error) => idle() && this.log.warn(messageOf(error)));
  }
}
