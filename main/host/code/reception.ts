import { SkepError } from '../../base/errors.ts';
import { KeyedLock } from '../../base/keyed-lock.ts';
import type { CallbackProgram } from '../../code/callback-program.ts';
import { CHANNEL_SCHEME } from '../../code/channel.ts';
import type { Program, Reception } from '../../code/program.ts';
import { serveRegistry } from '../../code/registry.ts';
import { CORE_VARIABLE } from '../../code/socket.ts';
import { linkProgram, refuseIfAlive } from './link.ts';
import type { HostedAgent } from '../hosted-agent.ts';

const UNGUARDED_PORT =
  'This program takes tasks on a port of its own, where nothing checks signatures or prices. Run it on Node, with its SDK left out of any bundle.';

/** Gives a project a `BinduService` of its own, so that whatever registers there is that agent and no other. */
export async function receiveProject(agent: HostedAgent): Promise<Reception> {
  const arrival = Promise.withResolvers<Program>();
  const turns = new KeyedLock();
  let linked: { name: string; program: CallbackProgram } | undefined;
  // A start script that watches files starts its program again, which then registers anew.
  const latest = (): Program => (linked as NonNullable<typeof linked>).program;

  const registry = await serveRegistry({
    register: (declaration) =>
      turns.run('', async () => {
        if (linked && linked.name !== declaration.name)
          throw new SkepError('one-agent', 'A project is one agent. Give the second a folder of its own.');
        await refuseIfAlive(agent, linked?.program);
        linked?.program[Symbol.dispose]();
        linked = { name: declaration.name, program: await linkProgram(agent, declaration) };
        if (!declaration.callbackAddress.startsWith(CHANNEL_SCHEME)) agent.log.warn(UNGUARDED_PORT);
        arrival.resolve({
          runner: { run: (input, context) => latest().runner.run(input, context) },
          probe: (signal) => latest().probe(signal),
        });
        await agent.settled();
        return { agentId: agent.id, did: agent.record.did, agentUrl: agent.url };
      }),
    knows: (agentId) => linked !== undefined && agentId === agent.id,
    // The process ends next, and its supervisor sees to that.
    unregister: () => Promise.resolve(),
  });
  return {
    env: { [CORE_VARIABLE]: registry.address },
    arrived: arrival.promise,
    [Symbol.asyncDispose]() {
      linked?.program[Symbol.dispose]();
      return registry.close();
    },
  };
}
