// Puts a queen to work for a hosted agent: the colony's own, or the private one of a bee project.
import { isDeepStrictEqual } from 'node:util';
import { SkepError } from '../../base/errors.ts';
import type { Program, Reception } from '../../code/program.ts';
import { capabilitiesOf, skillOf, type Capability } from '../../colony/capabilities.ts';
import { originOf } from '../../colony/http.ts';
import { Queen } from '../../colony/queen/queen.ts';
import { newSecret } from '../../identity/secrets.ts';
import { createBeeRunner } from '../../runners/bee.ts';
import type { TaskEngine } from '../../tasks/engine.ts';
import type { Runner } from '../../tasks/runner.ts';
import type { HostedAgent } from '../hosted-agent.ts';

/** A step skips the agent's own edge, with its access rules and price, so only the owner may write one. */
async function localAgent(queenAgent: HostedAgent, name: string, callerId: string): Promise<TaskEngine> {
  const { agents, identities } = queenAgent.host;
  if (callerId !== (await identities.ownerRecord())?.did)
    throw new SkepError(
      'forbidden',
      "Only the owner's plans may use this host's agents. Name a capability instead.",
    );
  const agent = agents.get(name);
  if (agent === queenAgent)
    throw new SkepError('bad-plan', `A plan cannot use ${name}, which runs it. Name a capability instead.`);
  // After a restart, a plan may resume before the agents that it uses are up.
  await agent.started();
  if (!agent.url)
    throw new SkepError('agent-stopped', `${agent.record.name} is not running. Start it first.`);
  return agent.engine;
}

/** Keeps the agent's skills equal to what the online bees offer, and returns the runner that reaches them. */
export function employ(queen: Queen, agent: HostedAgent): Runner {
  let declared: Capability[] | undefined;
  const declare = (): void => {
    const offered = capabilitiesOf(queen.roster.all().filter(({ online }) => online));
    if (!isDeepStrictEqual(offered, declared)) agent.skills.declare(offered.map(skillOf));
    declared = offered;
  };
  queen.roster.changed.add(declare);
  declare();
  return createBeeRunner({
    queen,
    engine: agent.engine,
    model: () => agent.host.models.resolve(agent.settings.model),
    localAgent: (name, callerId) => localAgent(agent, name, callerId),
  });
}

/** A queen on loopback for one launch of one project, so that a project needs no colony and learns no shared token. */
export async function receiveBee(agent: HostedAgent): Promise<Reception> {
  const token = newSecret('skep_ct_');
  const queen = await Queen.open({ host: '127.0.0.1', port: 0, token, log: agent.log });
  const url = originOf('127.0.0.1', queen.port);
  const program: Program = {
    runner: employ(queen, agent),
    probe() {
      const members = queen.roster.all();
      if (members.some(({ online }) => online)) return Promise.resolve({});
      return Promise.reject(new Error(members[0]?.problem ?? 'The bee has left its queen.'));
    },
  };
  return {
    env: { QUEEN_URL: url, COLONY_TOKEN: token, SKEP_QUEEN_URL: url, SKEP_QUEEN_TOKEN: token },
    arrived: queen.roster.changed.next().then(() => program),
    [Symbol.asyncDispose]: () => queen[Symbol.asyncDispose](),
  };
}
