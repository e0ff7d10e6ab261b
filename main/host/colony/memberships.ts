import { z } from 'zod';
import { isLoopback } from '../../a2a/outbound.ts';
import { SkepError } from '../../base/errors.ts';
import { KeyedLock } from '../../base/keyed-lock.ts';
import { unshareable } from '../../cluster/errors.ts';
import { Bee } from '../../colony/bee/bee.ts';
import type { Worker } from '../../colony/bee/endpoint.ts';
import { runTask } from '../../colony/run-task.ts';
import { checkSpec } from '../../colony/spec-sources.ts';
import { PRIORITIES } from '../../colony/wire.ts';
import { newSecret } from '../../identity/secrets.ts';
import { listSetting, type ListSetting } from '../../storage/list-setting.ts';
import type { AgentFeature } from '../agent-feature.ts';
import type { Host } from '../host.ts';
import type { HostedAgent } from '../hosted-agent.ts';

export const membershipSchema = z.object({
  queenUrl: z.url({
    protocol: /^https?$/,
    error: 'That is not a join URL. It looks like http://127.0.0.1:9009.',
  }),
  /** colony-queen cannot sign what it sends. Anyone who can reach the bee's port can then give it tasks. */
  allowUnsigned: z.boolean().default(false),
});
type Membership = z.infer<typeof membershipSchema>;

export interface MembershipStatus extends Membership {
  state: 'joined' | 'joining' | 'stopped';
  problem?: string;
}

const tokenName = (agent: HostedAgent): string => `colony:join:${agent.id}`;

/** The agent's skills are the capabilities, and the queen's tasks go through the agent's own queue and history. */
function workerOf(agent: HostedAgent, { queenUrl, allowUnsigned }: Membership): Worker {
  const security = allowUnsigned
    ? { allow_insecure_endpoint: true }
    : { endpoint_auth: { type: 'hmac', secret: newSecret('skep_es_') } };
  const callerId = `colony:${new URL(queenUrl).host}`;
  return {
    spec() {
      const { record, skills, limits } = agent;
      const ids = skills.usable.map(({ id }) => id);
      return checkSpec({
        identity: {
          role: 'worker',
          name: record.name,
          description: agent.description?.slice(0, 1000).toWellFormed(),
        },
        capabilities: ids.length > 0 ? ids : [record.name],
        constraints: {
          max_concurrent: Math.min(limits.concurrency, 100_000),
          timeout_default: limits.timeoutMs / 1000,
        },
        security,
      });
    },
    load: () => agent.engine.load,
    async perform({ capability, input, priority, timeoutMs = Infinity }, signal) {
      // The bee joins as its agent starts, so a task can come before the agent is ready.
      await agent.started();
      const errand = {
        callerId,
        input,
        metadata: agent.skills.usable.length > 0 ? { skillId: capability } : undefined,
        // An outside queen cannot put its tasks ahead of the agent's other callers, or raise the owner's limit.
        priority: Math.min(0, PRIORITIES[priority]),
        timeoutMs: Math.min(timeoutMs, agent.limits.timeoutMs),
      };
      return { output: await runTask(agent.engine, errand, signal) };
    },
  };
}

/** The hosted agents that work for an outside queen. Each is a bee while it runs. */
export class Memberships {
  readonly #host: Host;
  readonly #stored: ListSetting<Membership & { id: string }>;
  readonly #bees = new Map<HostedAgent, Bee>();
  readonly #turns = new KeyedLock();

  constructor(host: Host) {
    this.#host = host;
    this.#stored = listSetting(
      host.database,
      'colony-memberships',
      membershipSchema.extend({ id: z.string() }),
    );
  }

  async status(agent: HostedAgent): Promise<MembershipStatus | undefined> {
    const membership = await this.#find(agent);
    const bee = this.#bees.get(agent);
    return (
      membership && {
        ...membership,
        state: bee ? (bee.session ? 'joined' : 'joining') : 'stopped',
        problem: bee?.problem,
      }
    );
  }

  /** Nothing is stored unless the queen admits the agent, so a wrong URL or token shows at once. */
  join(agent: HostedAgent, membership: Membership, token: string): Promise<void> {
    return this.#turns.run(agent.id, async () => {
      if (this.#host.sharing) throw unshareable('A bee');
      if (!agent.url)
        throw new SkepError('agent-stopped', `${agent.record.name} is not running. Start it first.`);
      await this.#refuseOwnQueen(agent, membership);
      const bee = this.#beeFor(agent, membership, token);
      try {
        await bee.join();
        await this.#host.vault.set(tokenName(agent), token);
        await this.#stored.put({ ...membership, id: agent.id });
      } catch (error) {
        await bee.leave({ drain: false });
        throw error;
      }
      await this.#recall(agent);
      this.#bees.set(agent, bee);
    });
  }

  leave(agent: HostedAgent): Promise<void> {
    return this.#turns.run(agent.id, async () => {
      if (!(await this.#find(agent))) return;
      await this.#stored.remove(agent.id);
      await this.#recall(agent);
      await this.#host.vault.delete(tokenName(agent));
    });
  }

  /** A queen that is down does not keep the agent from starting. */
  readonly feature: AgentFeature = async (agent) => {
    const membership = await this.#find(agent);
    const token = membership && (await this.#host.vault.get(tokenName(agent)));
    if (token && this.#host.sharing) agent.log.warn(unshareable('A bee').message);
    else if (token) {
      const bee = this.#beeFor(agent, membership, token);
      this.#bees.set(agent, bee);
      bee.keepJoining();
    }
    return { [Symbol.asyncDispose]: () => this.#turns.run(agent.id, () => this.#recall(agent)) };
  };

  async #find(agent: HostedAgent): Promise<Membership | undefined> {
    return (await this.#stored.get()).find(({ id }) => id === agent.id);
  }

  #beeFor(agent: HostedAgent, membership: Membership, token: string): Bee {
    const notify = (): void => this.#host.changes.notify('colony');
    const warn = (text: string): void => {
      agent.log.warn(text);
      notify();
    };
    const worker = workerOf(agent, membership);
    return new Bee({
      worker,
      log: { ...agent.log, warn },
      queenUrl: membership.queenUrl,
      token,
      reconnects: true,
      onEvent: notify,
    });
  }

  async #recall(agent: HostedAgent): Promise<void> {
    const bee = this.#bees.get(agent);
    this.#bees.delete(agent);
    await bee?.leave({ drain: false });
  }

  /** It would hand each task to itself, for ever. */
  async #refuseOwnQueen(agent: HostedAgent, { queenUrl }: Membership): Promise<void> {
    const { colony } = this.#host;
    const { origin, hostname, port } = new URL(queenUrl);
    const isOwn =
      (await colony.joinUrls()).includes(origin) ||
      (isLoopback(hostname) && Number(port) === colony.queen?.port);
    if (isOwn && agent === (await colony.agent()))
      throw new SkepError('own-colony', 'A queen cannot join its own colony. Give the URL of another.');
  }
}
