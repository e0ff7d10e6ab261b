import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { edgeSettingsSchema } from '../a2a/settings.ts';
import { LIMITS } from '../base/limits.ts';
import { modelSettingsSchema } from '../models/settings.ts';
import { pricesSchema } from '../payments/settings.ts';
import { RUNNER_NAMES } from '../skills/skill.ts';

const WEEK_SECONDS = 7 * 24 * 3600;

export const agentSettingsSchema = z.strictObject({
  ...edgeSettingsSchema.shape,
  /** Chosen at the first start and kept from then on. 0 takes any free one. */
  port: z.int().min(0).max(65_535).optional(),
  core: z.enum(['builtin', 'bindu']).default('builtin'),
  /** In place of the runner that the skill names. */
  runner: z.enum(RUNNER_NAMES).optional(),
  model: modelSettingsSchema.prefault({}),
  prices: pricesSchema,
  /** The skill's own figure when unset, and without one the default limit. */
  maxConcurrent: z.int().positive().optional(),
  maxQueued: z.int().nonnegative().default(LIMITS.queuedTasks),
  taskTimeoutSeconds: z
    .int()
    .positive()
    .max(WEEK_SECONDS)
    .prefault(Math.ceil(LIMITS.taskTimeoutMs / 1000)),
  /** How often an interrupted task may run again. Its work may then happen twice, so the default is never. */
  retries: z.int().min(0).max(10).default(0),
});

export type AgentSettings = z.infer<typeof agentSettingsSchema>;

/** The settings that a running agent reads afresh for each request. Any other takes a restart. */
const LIVE_SETTINGS = new Set<keyof AgentSettings>([
  'runner',
  'model',
  'maxConcurrent',
  'maxQueued',
  'retries',
]);

export function needsRestart(before: AgentSettings, after: AgentSettings): boolean {
  const names = Object.keys({ ...before, ...after }) as (keyof AgentSettings)[];
  return names.some((name) => !LIVE_SETTINGS.has(name) && !isDeepStrictEqual(before[name], after[name]));
}
