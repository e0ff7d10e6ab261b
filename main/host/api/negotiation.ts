import { z } from 'zod';
import { preferenceSchema } from '../../negotiation/rank.ts';
import { bidRequestSchema } from '../../negotiation/request.ts';
import { DEFAULT_WEIGHTS } from '../../negotiation/score.ts';
import { quoteSchema } from '../../payments/order.ts';
import { procedure, router } from './trpc.ts';

const choice = preferenceSchema.extend({ roundId: z.string() });

export const negotiationRouter = router({
  defaultWeights: procedure.query(() => DEFAULT_WEIGHTS),

  /** Returns the id of the round that holds the bids. */
  collect: procedure
    .input(
      z.object({
        request: bidRequestSchema,
        among: z.array(z.string().trim().min(1)).max(200).optional(),
        deadlineMs: z.int().min(1).max(120_000).optional(),
      }),
    )
    .mutation(async ({ ctx: { host }, input }) => {
      const round = await host.market.negotiate(input.request, input.among, input.deadlineMs);
      return round.id;
    }),

  latest: procedure.query(({ ctx: { host } }) => host.market.latestRoundId ?? null),

  awarded: procedure
    .input(z.object({ roundId: z.string() }))
    .query(({ ctx: { host }, input }) => host.market.round(input.roundId).awarded ?? null),

  rank: procedure
    .input(choice)
    .query(({ ctx: { host }, input }) => host.market.round(input.roundId).rank(input)),

  award: procedure
    .input(
      choice.extend({
        unattended: z.boolean().default(false),
        approved: quoteSchema.optional(),
        declined: z.string().optional(),
      }),
    )
    .mutation(({ ctx: { host }, input }) =>
      host.market.round(input.roundId).award({ ...input, buyer: host.market.buyer }),
    ),
});
