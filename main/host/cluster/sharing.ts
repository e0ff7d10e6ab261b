import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { coalesce } from '../../base/coalesce.ts';
import { SkepError, messageOf } from '../../base/errors.ts';
import { Cluster, type ClusterOptions } from '../../cluster/cluster.ts';
import { unshareable } from '../../cluster/errors.ts';
import { SharedAgentStore } from '../../cluster/shared-agent-store.ts';
import { openSharedVault } from '../../cluster/shared-vault.ts';
import { SkillMirror } from '../../cluster/skill-mirror.ts';
import type { SharedAccess } from '../../identity/access.ts';
import { Identities } from '../../identity/identities.ts';
import { CLIENT_SECRET_PREFIX, newSecret } from '../../identity/secrets.ts';
import type { Vault } from '../../identity/vault.ts';
import type { SkillFolder } from '../../storage/agent-store.ts';
import type { AgentFeature } from '../agent-feature.ts';
import type { Host } from '../host.ts';
import type { HostedAgent } from '../hosted-agent.ts';

const OWNER_SECRET = 'owner-client-secret';
/** An outage fails every background job each time that it runs. The log names a problem once in this time. */
const REPEAT_MS = 60_000;
/** The views that show a setting. */
const SETTING_VIEWS = ['identity', 'models', 'data', 'payments'];

/** What a host has in place of its own database, key file and skill folders when it shares them with others. */
export class Sharing {
  readonly cluster: Cluster;
  readonly vault: Vault;
  readonly mirror: SkillMirror;
  readonly agentStore: SharedAgentStore;
  readonly access: SharedAccess;

  static async open(
    { home, env, ...options }: ClusterOptions & { home: string; env: NodeJS.ProcessEnv },
    resources: AsyncDisposableStack,
  ): Promise<Sharing> {
    const passphrase = env.SKEP_PASSPHRASE;
    if (!passphrase) {
      throw new SkepError(
        'no-passphrase',
        'Keys in a shared database are encrypted under a passphrase. Set SKEP_PASSPHRASE, the same on every host.',
      );
    }
    const cluster = resources.use(await Cluster.join(options));
    // Hosts that start together on an empty database must end up with one vault and one owner.
    return cluster.exclusively('first start', async () => {
      const vault = resources.adopt(await openSharedVault(cluster, passphrase), (open) => open.close());
      await new Identities(cluster.postgres.database, vault).owner();
      let ownerSecret = await vault.get(OWNER_SECRET);
      if (!ownerSecret) await vault.set(OWNER_SECRET, (ownerSecret = newSecret(CLIENT_SECRET_PREFIX)));
      return new Sharing(cluster, vault, home, ownerSecret);
    });
  }

  private constructor(cluster: Cluster, vault: Vault, home: string, ownerSecret: string) {
    const { database, pool } = cluster.postgres;
    this.cluster = cluster;
    this.vault = vault;
    this.mirror = new SkillMirror(database, join(home, 'shared-skills'));
    this.agentStore = new SharedAgentStore(cluster, this.mirror);
    this.access = { ownerSecret, pool };
  }

  /** Stores the owner's own folders, and returns this host's copies in their place. */
  takeIn(skills: SkillFolder[]): Promise<SkillFolder[]> {
    return Promise.all(
      skills.map(async (skill) =>
        skill.linked ? { folder: await this.mirror.takeIn(skill.folder), linked: false } : skill,
      ),
    );
  }

  /** From now on, what is changed through another host takes effect on this one. */
  async follow(host: Host): Promise<void> {
    const { cluster, mirror } = this;
    const { resources, changes, access, agents } = host;
    const said = new Map<string, number>();
    cluster.problems.add((error) => {
      const text = messageOf(error instanceof SkepError ? (error.cause ?? error) : error);
      if (performance.now() - (said.get(text) ?? -Infinity) < REPEAT_MS) return;
      said.set(text, performance.now());
      host.log.warn(`Work on the shared database failed, and will be tried again: ${text}`);
    });

    const followAgents = coalesce(async () => {
      if (resources.disposed) return;
      await agents.load();
      for (const agent of [...agents.all(), ...agents.removed()]) void doAsWanted(agent);
    });
    const reconsider = (id: string): void => {
      access.reconsider(id);
      changes.notify('identity');
    };
    for (const listening of [
      cluster.hear('agents', followAgents),
      cluster.hear('callers', (id) => (id === undefined ? access.dropStrangers() : reconsider(id))),
      cluster.hear('identities', async (did) => {
        await host.identities.reload(did);
        if (did !== undefined) reconsider(did);
      }),
      cluster.hear('skill_files', (name) => mirror.refresh(name)),
      cluster.hear('settings', async (name) => {
        if (name === 'hydra') await access.dropStrangers();
        for (const view of SETTING_VIEWS) changes.notify(view);
      }),
    ]) {
      resources.use(listening);
    }
    resources.defer(
      cluster.notices.tasks.add(() => ['tasks', 'agents'].forEach((view) => changes.notify(view))),
    );
    await Promise.all([followAgents(), mirror.refresh()]);
  }

  /** Lets this host's tasks and callers finish, for `seconds` at most. */
  async drain(seconds: number): Promise<void> {
    await Promise.race([this.cluster.drain(), sleep(seconds * 1000, undefined, { ref: false })]);
  }

  /** Refuses to start what runs as a process on one machine. */
  readonly feature: AgentFeature = ({ record, settings }) => {
    if (record.code) throw unshareable('An agent written in code');
    if (settings.core !== 'builtin') throw unshareable('The Python core');
    return undefined;
  };
}

/** A failure shows on the agent's card and in its log. */
async function doAsWanted(agent: HostedAgent): Promise<void> {
  const { wantedRunning, removedAt } = agent.record;
  if (agent.host.resources.disposed) return;
  if (!wantedRunning || removedAt) return agent.state === 'stopped' ? undefined : agent.stop();
  const outdated = agent.outdated;
  agent.outdated = false;
  if (outdated) await agent.stop();
  if (agent.state === 'stopped') await agent.start().catch(() => undefined);
}
