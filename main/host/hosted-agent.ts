import { isDeepStrictEqual } from 'node:util';
import { signArtifact } from '../a2a/result-signature.ts';
import { codeOf, messageOf } from '../base/errors.ts';
import { KeyedLock } from '../base/keyed-lock.ts';
import { LIMITS } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import type { Identity } from '../identity/identity.ts';
import type { SupervisorState } from '../processes/supervisor.ts';
import { recordVersion } from '../skills/versions.ts';
import type { AgentRecord } from '../storage/agent-store.ts';
import { TaskEngine, type TaskLimits } from '../tasks/engine.ts';
import { agentStopped } from '../tasks/errors.ts';
import type { Runner } from '../tasks/runner.ts';
import type { Attachment } from './agent-feature.ts';
import { needsRestart, type AgentSettings } from './agent-settings.ts';
import { AgentSkills } from './agent-skills.ts';
import type { Core } from './core.ts';
import { Heartbeat } from './heartbeat.ts';
import type { Host } from './host.ts';
import { SettingLayers } from './setting-layers.ts';
import { reportTaskEvent } from './task-reports.ts';

export type AgentState =
  'stopped' | 'starting' | 'running' | 'unhealthy' | 'restarting' | 'stopping' | 'failed';

export interface AgentFailure {
  code?: string;
  message: string;
  /** Offered when the agent's own port is taken. */
  freePort?: number;
}

/** All that exists only between a start and a stop. */
interface Run {
  resources: AsyncDisposableStack;
  starting: AbortController;
  identity?: Identity;
  runner?: Runner;
  core?: Core;
}

/** One agent's life: its settings, skills and tasks, and the port and heartbeat that it has while it runs. */
export class HostedAgent {
  readonly host: Host;
  readonly log: Log;
  readonly skills: AgentSkills;
  readonly engine: TaskEngine;
  readonly heartbeat: Heartbeat;
  state: AgentState = 'stopped';
  failure?: AgentFailure;
  /** Describes an agent whose skills come and go. */
  purpose?: string;
  /** How often its process has been started again since the agent was started. */
  restarts = 0;
  /** Another host has changed what only a start reads. */
  outdated = false;
  #record: AgentRecord;
  #layers: SettingLayers;
  #run?: Run;
  readonly #lifecycle = new KeyedLock();

  constructor(host: Host, record: AgentRecord) {
    const { id } = record;
    const warn = (error: unknown): void => this.log.warn(messageOf(error));
    this.host = host;
    this.#record = record;
    this.#layers = new SettingLayers(record.settings);
    this.log = host.logbook.for(id);
    this.skills = new AgentSkills(host.skillStore, this.log, (taken) => {
      if (taken) recordVersion(host.skillStore, taken).catch(warn);
      for (const { folder } of this.skills.held) host.sharing?.mirror.push(folder).catch(warn);
      host.changes.notify('agents');
    });
    this.engine = new TaskEngine({
      agentId: id,
      store: host.taskStore,
      scheduler: host.sharing?.cluster.scheduler,
      runner: host.redactor.around({
        run: (input, context) => required(this.#run?.runner).run(input, context),
      }),
      limits: () => this.limits,
      stamp: () => ({
        'skep.skills': Object.fromEntries(this.skills.usable.map((skill) => [skill.name, skill.revision])),
      }),
      seal: (task, artifact) => signArtifact(this.identity, task, artifact),
    });
    this.engine.events.add((task, event) => reportTaskEvent(this, task, event));
    this.heartbeat = new Heartbeat({
      intervalMs: host.heartbeatMs,
      queued: () => this.engine.load.queued,
      onBeat: ({ miss }) => this.#onBeat(miss),
      onVitals: (vitals) => void host.vitals.append(id, vitals).catch(warn),
    });
  }

  get id(): string {
    return this.#record.id;
  }

  get record(): Readonly<AgentRecord> {
    return this.#record;
  }

  get description(): string | undefined {
    return this.purpose ?? this.#record.code?.description ?? this.skills.usable[0]?.description;
  }

  get settings(): AgentSettings {
    return this.#layers.inForce;
  }

  get limits(): TaskLimits {
    const { maxConcurrent, maxQueued, taskTimeoutSeconds, retries } = this.settings;
    return {
      concurrency: maxConcurrent ?? this.skills.usable[0]?.maxConcurrent ?? LIMITS.concurrentTasks,
      queued: maxQueued,
      queuedBytes: LIMITS.queuedBytes,
      timeoutMs: taskTimeoutSeconds * 1000,
      retries,
    };
  }

  /** The key is loaded only while the agent runs. */
  get identity(): Identity {
    return required(this.#run?.identity);
  }

  /** Set while the port is open. */
  get url(): string | undefined {
    return this.#run?.core?.url;
  }

  get port(): number | undefined {
    return this.#run?.core?.port;
  }

  async save(changes: Partial<AgentRecord>): Promise<void> {
    const record = { ...this.#record, ...changes };
    this.#apply(this.#layers.over(record.settings), record);
    await this.host.agentStore.save(record);
  }

  /** Takes the record as another host has stored it. */
  async adopt(record: AgentRecord): Promise<void> {
    const [before, settings] = [this.#record, this.settings];
    this.#apply(this.#layers.over(record.settings), record);
    this.outdated ||= record.did !== before.did || needsRestart(settings, this.settings);
    if (record.removedAt) this.skills[Symbol.dispose]();
    else if (before.removedAt || !isDeepStrictEqual(record.skills, before.skills))
      await this.skills.hold(record.skills);
  }

  /** Stores `changes`; `null` brings a default back. Nothing changes unless all of them are valid. */
  configure(changes: Record<string, unknown>): Promise<void> {
    this.#apply(this.#layers.changed(changes));
    return this.save({});
  }

  /** Returns the function that takes them back. */
  override(overrides: Partial<AgentSettings>): () => void {
    const before = this.#layers;
    this.#apply(before.overridden(overrides));
    return () => this.#apply(this.#layers.lifted(overrides, before));
  }

  /** Resolves once the port is bound and has been asked for a heartbeat. */
  start(): Promise<void> {
    return this.#lifecycle.run('', async () => {
      if (this.#run) return;
      const run: Run = { resources: new AsyncDisposableStack(), starting: new AbortController() };
      this.#run = run;
      this.restarts = 0;
      this.outdated = false;
      this.#enter('starting');
      try {
        await this.#open(run);
      } catch (error) {
        await this.#release();
        if (run.starting.signal.aborted) throw agentStopped();
        throw await this.#fail(error);
      }
    });
  }

  stop(): Promise<void> {
    this.#run?.starting.abort();
    return this.#lifecycle.run('', async () => {
      if (this.#run) {
        this.#enter('stopping');
        await this.#release();
        this.log.info('Stopped.');
      }
      this.#enter('stopped');
    });
  }

  /** Resolves once no start or stop is under way. */
  settled(): Promise<void> {
    return this.#lifecycle.run('', () => Promise.resolve());
  }

  /** Resolves once a start that is under way has succeeded or failed. It starts nothing. */
  async started(): Promise<void> {
    if (this.state === 'starting') await this.settled();
  }

  /** Applies what only a start reads. A stopped agent stays stopped. */
  async restart(): Promise<void> {
    if (!this.#run) return;
    await this.stop();
    await this.start();
  }

  /** For whatever supervises a process of this agent. */
  readonly observeProcess = (process: SupervisorState): void => {
    if (process.status === 'running') {
      if (this.state === 'restarting') this.#enter('running');
    } else if (process.status === 'restarting') {
      this.restarts = process.restarts;
      this.heartbeat.markRestart();
      this.log.warn(`${process.reason} Restarting in ${process.delayMs / 1000} s.`);
      this.#enter('restarting', { message: process.reason });
    } else {
      void this.#lifecycle.run('', async () => {
        await this.#release();
        this.log.error(`It keeps crashing, so it stays stopped. ${process.reason}`);
        this.#enter('failed', { code: 'crash-loop', message: process.reason });
      });
    }
  };

  async #open(run: Run): Promise<void> {
    const { resources, starting } = run;
    await this.skills.reload();
    this.skills.assertUsable();
    run.identity = await this.host.identities.load(this.#record.did);

    const attachments: Attachment[] = [];
    for (const feature of this.host.features) {
      const attachment = (await feature(this, starting.signal)) ?? {};
      resources.defer(async () => attachment[Symbol.asyncDispose]?.());
      attachments.push(attachment);
    }
    run.runner = attachments.findLast((attachment) => attachment.runner)?.runner;

    const plugins = attachments.flatMap((attachment) => attachment.plugin ?? []);
    const core = await this.host.startCore(this, plugins, starting.signal);
    run.core = core;
    resources.defer(() => core.close());
    // Released before the port closes, so that waiting callers still get their answer.
    resources.defer(() => this.engine.stop());
    await this.engine.start();
    // Among several hosts, a port that was asked for is this host's alone.
    const keepsPort = this.host.sharing
      ? this.settings.port === undefined
      : this.#record.settings.port !== core.port;
    if (keepsPort) await this.configure({ port: core.port });

    const probes = [core, ...attachments];
    this.log.info(`Started at ${core.url} as ${this.#record.did}.`);
    resources.use(
      await this.heartbeat.follow(async (signal) => {
        const answers = await Promise.all(probes.map(async (part) => part.probe?.(signal)));
        return { memoryBytes: answers.findLast((answer) => answer?.memoryBytes)?.memoryBytes };
      }),
    );
  }

  async #release(): Promise<void> {
    await this.#run?.resources.disposeAsync().catch((error) => this.log.warn(messageOf(error)));
    this.#run = undefined;
  }

  async #fail(error: unknown): Promise<unknown> {
    const code = codeOf(error);
    const freePort = code === 'port-taken' ? await this.host.agents.freePort(this) : undefined;
    if (freePort && error instanceof Error) {
      const { port } = this.settings;
      const holder = this.host.agents.all().find((other) => other.url && other.port === port);
      if (holder)
        error.message = `Port ${port} is in use by the agent ${holder.record.name}. Choose another port.`;
      error.message += ` Port ${freePort} is free.`;
    }
    this.log.error(`Could not start: ${messageOf(error)}`);
    this.#enter('failed', { code, message: messageOf(error), freePort });
    return error;
  }

  #onBeat(miss: string | undefined): void {
    if (!['starting', 'running', 'unhealthy'].includes(this.state)) return;
    if (miss && this.state !== 'unhealthy') this.log.warn(`Missed a heartbeat: ${miss}`);
    if (!miss && this.state === 'unhealthy') this.log.info('Answering again.');
    this.#enter(miss ? 'unhealthy' : 'running', miss ? { code: 'no-heartbeat', message: miss } : undefined);
  }

  #apply(layers: SettingLayers, record = this.#record): void {
    this.#layers = layers;
    this.#record = { ...record, settings: layers.stored };
    this.host.changes.notify('agents');
  }

  #enter(state: AgentState, failure?: AgentFailure): void {
    this.state = state;
    this.failure = failure;
    this.host.changes.notify('agents');
  }
}

function required<Value>(whileRunning: Value | undefined): Value {
  if (whileRunning === undefined) throw agentStopped();
  return whileRunning;
}
