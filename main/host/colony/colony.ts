import { networkInterfaces } from 'node:os';
import { z } from 'zod';
import { isLoopback } from '../../a2a/outbound.ts';
import { SkepError, messageOf } from '../../base/errors.ts';
import { KeyedLock } from '../../base/keyed-lock.ts';
import { LIMITS } from '../../base/limits.ts';
import { unshareable } from '../../cluster/errors.ts';
import { originOf } from '../../colony/http.ts';
import { Queen } from '../../colony/queen/queen.ts';
import { newSecret } from '../../identity/secrets.ts';
import { setting, type Setting } from '../../storage/settings-store.ts';
import type { AgentFeature } from '../agent-feature.ts';
import type { AgentSettings } from '../agent-settings.ts';
import { Memberships } from './memberships.ts';
import { memberStore } from './members.ts';
import { employ } from './queen.ts';
import type { Host } from '../host.ts';
import type { HostedAgent } from '../hosted-agent.ts';

const TOKEN_NAME = 'colony:token';
/** One overheard join is enough to guess a token offline. */
const SHORTEST_EXPOSED_TOKEN = 16;

/**
 * The bees' places limit the work, so every task may wait for one, in order of priority and as long as it takes.
 * A restart interrupts them all, and the retries bring them back.
 */
const QUEEN_SETTINGS = { maxConcurrent: LIMITS.queuedTasks, taskTimeoutSeconds: 24 * 3600, retries: 10 };

export const addressSchema = z.object({ host: z.string().trim().min(1), port: z.int().min(0).max(65_535) });
export type ColonyAddress = z.infer<typeof addressSchema>;

const storedSchema = addressSchema
  .extend({ agentId: z.string().optional() })
  .default({ host: '127.0.0.1', port: 9009 });

/** This host's colony. Its queen is a hosted agent like any other, and it is on while that agent runs. */
export class Colony {
  readonly memberships: Memberships;
  /** Set while the colony is on. */
  queen?: Queen;
  readonly #host: Host;
  readonly #stored: Setting<z.infer<typeof storedSchema>>;
  readonly #changes = new KeyedLock();
  /** Command-line choices, which are never stored. */
  #overrides: Partial<ColonyAddress> = {};

  constructor(host: Host) {
    this.#host = host;
    this.#stored = setting(host.database, 'colony', storedSchema);
    this.memberships = new Memberships(host);
  }

  async agent(): Promise<HostedAgent | undefined> {
    const { agentId } = await this.#stored.get();
    return this.#host.agents.all().find(({ id }) => id === agentId);
  }

  async address(): Promise<ColonyAddress> {
    const { host, port } = await this.#stored.get();
    return { host: this.#overrides.host ?? host, port: this.#overrides.port ?? port };
  }

  /** Where bees can join, while the colony is on. The first works from this computer. */
  async joinUrls(): Promise<string[]> {
    const { host } = await this.address();
    const { queen } = this;
    if (!queen) return [];
    const outside = Object.values(networkInterfaces()).flatMap((addresses = []) =>
      addresses
        .filter(({ internal, family }) => !internal && family === 'IPv4')
        .map(({ address }) => address),
    );
    const hosts = host === '0.0.0.0' || host === '::' ? ['127.0.0.1', ...outside] : [host];
    return hosts.map((name) => originOf(name, queen.port));
  }

  token(): Promise<string> {
    const { env, vault } = this.#host;
    return this.#changes.run('token', async () => {
      const known = env.COLONY_TOKEN || (await vault.get(TOKEN_NAME));
      if (known) return known;
      const token = newSecret('skep_ct_');
      await vault.set(TOKEN_NAME, token);
      return token;
    });
  }

  /** Every bee is out until it joins with the new one. */
  async renewToken(): Promise<void> {
    if (this.#host.env.COLONY_TOKEN)
      throw new SkepError(
        'token-fixed',
        'COLONY_TOKEN sets the token. Change that variable, and restart Skep.',
      );
    await this.#host.vault.delete(TOKEN_NAME);
    await (await this.agent())?.restart();
  }

  async turnOn(): Promise<void> {
    await this.#host.agents.start(await this.#ensureAgent());
  }

  /** Returns the queen's agent, for the caller to start. None of this is remembered. */
  async prepareForThisRun(
    address: Partial<ColonyAddress>,
    overrides: Partial<AgentSettings>,
  ): Promise<HostedAgent> {
    this.#overrides = address;
    const agent = await this.#ensureAgent();
    if (address.port === 0) await agent.configure({ port: 0 });
    agent.override(overrides);
    return agent;
  }

  async move(address: ColonyAddress): Promise<void> {
    refuseWeakToken(await this.token(), address.host);
    await this.#changes.run('', async () => this.#stored.set({ ...(await this.#stored.get()), ...address }));
    this.#overrides = {};
    const agent = await this.agent();
    await (agent?.state === 'failed' ? agent.start() : agent?.restart());
  }

  readonly feature: AgentFeature = async (agent) => {
    if (agent !== (await this.agent())) return undefined;
    const host = this.#host;
    agent.purpose = "Shares tasks among the colony's bees.";
    if (host.sharing) throw unshareable("A colony's queen");
    const [address, token] = [await this.address(), await this.token()];
    refuseWeakToken(token, address.host);
    const queen = await Queen.open({ ...address, token, log: agent.log, store: memberStore(host) }).catch(
      (error: unknown) => {
        // Under its own code, or the panel would offer to move the agent's port instead.
        throw new SkepError('colony-port', `The colony cannot open. ${messageOf(error)}`);
      },
    );
    const notify = (): void => host.changes.notify('colony');
    queen.roster.changed.add(notify);
    queen.roster.stirred.add(notify);
    this.queen = queen;
    notify();
    return {
      runner: employ(queen, agent),
      [Symbol.asyncDispose]: async () => {
        this.queen = undefined;
        await queen[Symbol.asyncDispose]();
        agent.skills.declare([]);
        notify();
      },
    };
  };

  #ensureAgent(): Promise<HostedAgent> {
    return this.#changes.run('', async () => {
      if (this.#host.sharing) throw unshareable("A colony's queen");
      const stored = await this.#stored.get();
      const queen = { name: 'colony', skills: [], settings: QUEEN_SETTINGS };
      const agent = await this.#host.agents.findOrAdd(({ id }) => id === stored.agentId, queen);
      await this.#stored.set({ ...stored, agentId: agent.id });
      return agent;
    });
  }
}

function refuseWeakToken(token: string, host: string): void {
  if (isLoopback(host) || token.length >= SHORTEST_EXPOSED_TOKEN) return;
  throw new SkepError(
    'weak-token',
    `COLONY_TOKEN is too short for a colony that other machines can reach. Give it ${SHORTEST_EXPOSED_TOKEN} characters or more, or unset it.`,
  );
}
