import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { capabilitiesOf } from '../../colony/capabilities.ts';
import { readPlan } from '../../colony/plan.ts';
import { proposePlan, type Offer } from '../../colony/planner.ts';
import type { Queen } from '../../colony/queen/queen.ts';
import { partsOf } from '../../colony/values.ts';
import { PRIORITIES, prioritySchema } from '../../colony/wire.ts';
import { membershipSchema } from '../colony/memberships.ts';
import { addressSchema } from '../colony/colony.ts';
import type { Host } from '../host.ts';
import type { HostedAgent } from '../hosted-agent.ts';
import { agentProcedure, procedure, router } from './trpc.ts';

const queenProcedure = procedure.use(async ({ ctx: { host }, next }) => {
  const [agent, queen] = [await host.colony.agent(), host.colony.queen];
  if (!agent || !queen)
    throw new SkepError(
      'colony-off',
      'The colony is off. Turn it on in the panel, or serve with --colony-port.',
    );
  return next({ ctx: { agent, queen } });
});

/** All that one of the owner's steps can name now. */
function offersOf(host: Host, queenAgent: HostedAgent | undefined, queen: Queen | undefined): Offer[] {
  const online = queen?.roster.all().filter((member) => member.online) ?? [];
  const agents = host.agents.all().filter((agent) => agent.url && agent !== queenAgent);
  return [
    ...capabilitiesOf(online).map(({ name, description }) => ({ step: { capability: name }, description })),
    ...agents.map(({ record, skills }) => ({
      step: { agent: record.name },
      description: skills.usable.map(({ description }) => description).join(' '),
    })),
  ];
}

export const colonyRouter = router({
  status: procedure.query(async ({ ctx: { host } }) => {
    const { colony } = host;
    const [agent, address, urls] = await Promise.all([colony.agent(), colony.address(), colony.joinUrls()]);
    const { queen } = colony;
    return {
      on: queen !== undefined,
      agentId: agent?.id,
      failure: agent?.failure,
      address,
      urls,
      tokenFromEnvironment: Boolean(host.env.COLONY_TOKEN),
      members: queen?.roster.all().map((member) => member.summary()) ?? [],
      waiting: queen?.waiting ?? 0,
      steps: offersOf(host, agent, queen).map(({ step }) => step),
    };
  }),

  turnOn: procedure.mutation(({ ctx: { host } }) => host.colony.turnOn()),
  turnOff: queenProcedure.mutation(({ ctx: { host, agent } }) => host.agents.stop(agent)),
  move: procedure.input(addressSchema).mutation(({ ctx: { host }, input }) => host.colony.move(input)),

  /** The one secret that the owner has to pass on. A mutation, so that no cache keeps it. */
  token: procedure.mutation(({ ctx: { host } }) => host.colony.token()),
  renewToken: procedure.mutation(({ ctx: { host } }) => host.colony.renewToken()),

  /** A bee that still runs joins again by itself. */
  forget: queenProcedure
    .input(z.object({ memberId: z.string() }))
    .mutation(async ({ ctx: { queen }, input }) => {
      const member = queen.roster.all().find(({ record }) => record.id === input.memberId);
      if (member) await queen.roster.remove(member);
    }),

  propose: queenProcedure
    .input(z.object({ request: z.string().min(1) }))
    .mutation(async ({ ctx: { host, agent, queen }, input, signal }) => {
      const model = await host.models.resolve(agent.settings.model);
      if (!model)
        throw new SkepError(
          'no-model',
          'No model is set up. Add one in Settings, or write the plan yourself.',
        );
      const offers = offersOf(host, agent, queen);
      const context = { signal: signal ?? new AbortController().signal, emit: () => undefined };
      const plan = offers.length > 0 && (await proposePlan(model, input.request, offers, context));
      if (!plan)
        throw new SkepError(
          'no-plan',
          'The model found no bee or agent that fits. Reword the request, or write the plan.',
        );
      return plan;
    }),

  /** Starts a task in the owner's name. `key` finds it in the `tasks` router. */
  run: queenProcedure
    .input(z.object({ input: z.unknown(), plan: z.unknown(), priority: prioritySchema.default('normal') }))
    .mutation(async ({ ctx: { host, agent }, input: { input, plan, priority } }) => {
      const { key } = await agent.engine.submit({
        callerId: (await host.identities.owner()).did,
        priority: PRIORITIES[priority],
        message: {
          messageId: randomUUID(),
          role: 'user',
          parts: partsOf(input),
          metadata: { plan: readPlan(plan), priority },
        },
      });
      return { key };
    }),

  membership: agentProcedure.query(
    async ({ ctx: { host, agent } }) => (await host.colony.memberships.status(agent)) ?? null,
  ),
  join: agentProcedure
    .input(membershipSchema.extend({ token: z.string().trim().min(1) }))
    .mutation(({ ctx: { host, agent }, input: { queenUrl, allowUnsigned, token } }) =>
      host.colony.memberships.join(agent, { queenUrl, allowUnsigned }, token),
    ),
  leave: agentProcedure.mutation(({ ctx: { host, agent } }) => host.colony.memberships.leave(agent)),
});
