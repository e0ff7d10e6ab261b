import { z } from 'zod';
import { FINEST_DECIMALS, exceeds, fromUnits, toUnits } from '../payments/money.ts';
import type { Bid } from './bid.ts';
import type { Answer } from './collect.ts';
import type { BidRequest } from './request.ts';
import { BELOW_THRESHOLD, judge, weightsSchema } from './score.ts';
import { STRATEGIES, type Strategy } from './strategies.ts';

/** How to choose among bids. What is left out stays as it was in the request. */
export const preferenceSchema = z.object({
  strategy: z.enum(STRATEGIES).optional(),
  weights: weightsSchema.optional(),
  minScore: z.number().min(0).max(1).optional(),
});

export type Preference = z.infer<typeof preferenceSchema>;

export interface RankedBid extends Bid {
  agent: string;
  url: string;
  /** The most that it may charge, in whole tokens, where its bid tells. */
  ceiling?: string;
  /** Why the agent gave no bid. */
  problem?: string;
}

/** Bindu's bids name no price. Their cost subscore, 1 - price / budget / 2 to four places, bounds it. */
function ceilingOf({ price, subscores }: Bid, budget: string | undefined): string | undefined {
  if (price) return price.amount;
  if (subscores?.cost === 1) return '0';
  if (!subscores || budget === undefined) return budget;
  const tenThousandths = Math.min(2 * Math.round((1 - subscores.cost) * 10_000) + 1, 10_000);
  return fromUnits((toUnits(budget) * BigInt(tenThousandths)) / 10_000n, FINEST_DECIMALS);
}

function rescore(bid: Bid, request: BidRequest, { weights, minScore = request.min_score }: Preference): Bid {
  const { subscores, rejection_reason, ...rest } = bid;
  const budget = request.max_cost_amount;
  if (bid.price && budget !== undefined && exceeds(bid.price.amount, budget)) {
    return { ...bid, accepted: false, rejection_reason: 'cost_exceeds_budget' };
  }
  // Other weights can lift a bid over the threshold, but cannot undo any other refusal.
  if (!bid.accepted && rejection_reason !== BELOW_THRESHOLD) return bid;
  if (subscores)
    return { ...rest, subscores, ...judge(subscores, { ...request.weights, ...weights }, minScore) };
  return bid.score >= (minScore ?? 0) ? bid : { ...bid, accepted: false, rejection_reason: BELOW_THRESHOLD };
}

/** Smaller first, and unknown last. */
function ascending(left: number | bigint = Infinity, right: number | bigint = Infinity): number {
  return left < right ? -1 : Number(left > right);
}

function unitsOf({ ceiling }: RankedBid): bigint | undefined {
  return ceiling === undefined ? undefined : toUnits(ceiling);
}

const ORDERS: Record<Strategy, (left: RankedBid, right: RankedBid) => number> = {
  best: () => 0,
  fastest: (left, right) => ascending(left.latency_estimate_ms, right.latency_estimate_ms),
  cheapest: (left, right) => ascending(unitsOf(left), unitsOf(right)),
};

/** Those that accept, in the order in which they would be awarded the task, and then the rest. */
export function rankBids(answers: Answer[], request: BidRequest, preference: Preference): RankedBid[] {
  const order = ORDERS[preference.strategy ?? 'best'];
  return answers
    .map(({ candidate, ...answer }) => ({
      agent: candidate.name,
      url: candidate.url,
      ...('bid' in answer
        ? {
            ...rescore(answer.bid, request, preference),
            ceiling: ceilingOf(answer.bid, request.max_cost_amount),
          }
        : { accepted: false, score: 0, confidence: 0, rejection_reason: 'no_bid', problem: answer.problem }),
    }))
    .sort(
      (a, b) => Number(b.accepted) - Number(a.accepted) || (a.accepted && order(a, b)) || b.score - a.score,
    );
}
