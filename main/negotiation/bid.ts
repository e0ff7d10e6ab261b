import { z } from 'zod';
import { amountSchema, exceeds, toUnits } from '../payments/money.ts';
import { termsSchema } from '../payments/protocol.ts';
import type { Skill } from '../skills/skill.ts';
import type { BidRequest } from './request.ts';
import { CRITERIA, judge, roundScore } from './score.ts';
import type { SkillMatch } from './skill-match.ts';

/** Assumed for a skill that declares no time and has not yet run. */
const UNDECLARED_RUN_MS = 5_000;

const fraction = z.number().min(0).max(1);

/** The reply to `POST /agent/negotiation`. `price` is Skep's addition to Bindu's fields. */
export const bidSchema = z.object({
  accepted: z.boolean(),
  score: fraction,
  confidence: fraction,
  rejection_reason: z.string().optional(),
  skill_matches: z
    .array(
      z.object({
        skill_id: z.string(),
        skill_name: z.string(),
        score: z.number(),
        reasons: z.array(z.string()),
      }),
    )
    .optional(),
  matched_tags: z.array(z.string()).optional(),
  matched_capabilities: z.array(z.string()).optional(),
  latency_estimate_ms: z.number().nonnegative().optional(),
  queue_depth: z.number().nonnegative().optional(),
  subscores: z.record(z.enum(CRITERIA), fraction).optional(),
  price: z
    .object({ amount: amountSchema, token: z.string(), network: z.string(), accepts: z.array(termsSchema) })
    .optional(),
});

export type Bid = z.infer<typeof bidSchema>;

interface Workload {
  /** Tasks that are queued or running. */
  active: number;
  /** Tasks that wait for their caller. They count as load, but delay nobody. */
  paused: number;
  concurrency: number;
  /** How long recent tasks ran. Absent until one has finished. */
  typicalRunMs?: number;
}

/** What an agent knows about itself when it bids. */
export interface Bidder {
  skills: Skill[];
  workload: Workload;
  price?: Bid['price'];
}

function supportsAny(wanted: string[] = [], offered: string[]): boolean {
  const essence = (type: string): string => type.replace(/;.*/s, '').trim().toLowerCase();
  const covers = (range: string, type: string): boolean =>
    range === type || range === '*/*' || (range.endsWith('/*') && type.startsWith(range.slice(0, -1)));
  return (
    wanted.length === 0 ||
    wanted.map(essence).some((a) => offered.map(essence).some((b) => covers(a, b) || covers(b, a)))
  );
}

function unmetRequirement(skills: Skill[], request: BidRequest): string | undefined {
  const tools = new Set(skills.flatMap((skill) => skill.allowedTools));
  const inputs = skills.flatMap((skill) => skill.inputModes);
  const outputs = skills.flatMap((skill) => skill.outputModes);
  if (skills.length === 0) return 'no_skills_advertised';
  if (!supportsAny(request.input_mime_types, inputs)) return 'input_mime_unsupported';
  if (!supportsAny(request.output_mime_types, outputs)) return 'output_mime_unsupported';
  if (request.required_tools?.some((tool) => !tools.has(tool))) return 'required_tool_missing';
  if (request.forbidden_tools?.some((tool) => tools.has(tool))) return 'forbidden_tool_present';
  return undefined;
}

/** A new task waits for every full batch ahead of it, and then runs. */
function estimateLatency({ active, concurrency, typicalRunMs }: Workload, skill: Skill): number {
  const runMs = typicalRunMs ?? skill.averageProcessingMs ?? UNDECLARED_RUN_MS;
  return Math.ceil(runMs * (1 + Math.floor(active / concurrency)));
}

function scoreCost(price: string | undefined, budget: string | undefined): number {
  if (price === undefined) return 1;
  if (budget === undefined) return 0.5;
  return roundScore(1 - Number((toUnits(price) * 500_000n) / toUnits(budget)) / 1_000_000);
}

function confidenceOf(request: BidRequest, skillMatch: number): number {
  const fit = skillMatch > 0.3 ? 0.2 : skillMatch > 0 ? 0.1 : 0;
  const formats = request.input_mime_types?.length || request.output_mime_types?.length ? 0.1 : 0;
  const deadline = request.max_latency_ms ? 0.1 : 0;
  const knownQueue = 0.1;
  return roundScore(0.5 + fit + formats + deadline + knownQueue);
}

function reasonsFor({ similarity = 0, tags, capabilities }: SkillMatch): string[] {
  return [
    similarity > 0 && `semantic similarity: ${similarity.toFixed(2)}`,
    tags.length > 0 && `tags: ${tags.join(', ')}`,
    capabilities.length > 0 && `capabilities: ${capabilities.join(', ')}`,
  ].filter((reason) => reason !== false);
}

const unlessEmpty = <Item>(items: Item[]): Item[] | undefined =>
  items.length ? [...new Set(items)] : undefined;

/** `matches` are the bidder's skills that fit the request, best first. */
export function calculateBid(
  { skills, workload, price }: Bidder,
  request: BidRequest,
  matches: SkillMatch[],
): Bid {
  const refuse = (reason: string, confidence: number): Bid => ({
    accepted: false,
    score: 0,
    confidence,
    rejection_reason: reason,
    price,
  });
  const { max_cost_amount: budget, max_latency_ms: limitMs } = request;
  const unmet = unmetRequirement(skills, request);
  if (unmet) return refuse(unmet, 1);
  if (price && budget !== undefined && exceeds(price.amount, budget))
    return refuse('cost_exceeds_budget', 0.9);

  const [best] = matches;
  const latencyMs = best && estimateLatency(workload, best.skill);
  if (latencyMs && limitMs && latencyMs > 2 * limitMs) {
    return { ...refuse('latency_exceeds_constraint', 0.9), latency_estimate_ms: latencyMs };
  }

  const depth = workload.active + workload.paused;
  const subscores = {
    skill_match: best?.score ?? 0,
    io_compatibility: 1,
    performance: latencyMs && limitMs ? roundScore(Math.max(0, 1 - latencyMs / limitMs)) : 1,
    load: roundScore(1 / (1 + depth)),
    cost: scoreCost(price?.amount, budget),
  };
  return {
    ...judge(subscores, request.weights, request.min_score),
    confidence: confidenceOf(request, subscores.skill_match),
    skill_matches: unlessEmpty(
      matches.map((match) => ({
        skill_id: match.skill.id,
        skill_name: match.skill.name,
        score: match.score,
        reasons: reasonsFor(match),
      })),
    ),
    matched_tags: unlessEmpty(matches.flatMap((match) => match.tags)),
    matched_capabilities: unlessEmpty(matches.flatMap((match) => match.capabilities)),
    latency_estimate_ms: latencyMs,
    queue_depth: depth,
    subscores,
    price,
  };
}
