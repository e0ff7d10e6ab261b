import { z } from 'zod';

export const DEFAULT_WEIGHTS = {
  skill_match: 0.55,
  io_compatibility: 0.2,
  performance: 0.15,
  load: 0.05,
  cost: 0.05,
};

export type Criterion = keyof typeof DEFAULT_WEIGHTS;
export type Subscores = Record<Criterion, number>;
export type Weights = Partial<Subscores>;

export const CRITERIA = Object.keys(DEFAULT_WEIGHTS) as Criterion[];

export const weightsSchema = z.partialRecord(z.enum(CRITERIA), z.number().min(0).max(1e9));

export interface Verdict {
  accepted: boolean;
  score: number;
  rejection_reason?: string;
}

export const BELOW_THRESHOLD = 'score_below_threshold';

export function roundScore(value: number): number {
  return Number(value.toFixed(4));
}

/** Weighs the subscores. Omitted weights keep their defaults, and all are then scaled to sum to one. */
export function judge(subscores: Subscores, weights: Weights = {}, minScore = 0): Verdict {
  const weightOf = (criterion: Criterion): number => weights[criterion] ?? DEFAULT_WEIGHTS[criterion];
  const total = CRITERIA.reduce((sum, criterion) => sum + weightOf(criterion), 0);
  const share = (criterion: Criterion): number => (total ? weightOf(criterion) / total : 1 / CRITERIA.length);
  const score = roundScore(
    CRITERIA.reduce((sum, criterion) => sum + share(criterion) * subscores[criterion], 0),
  );
  return score >= minScore && subscores.skill_match > 0
    ? { accepted: true, score }
    : { accepted: false, score, rejection_reason: BELOW_THRESHOLD };
}
