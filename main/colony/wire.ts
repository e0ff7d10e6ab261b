// The messages between a queen and a bee. Every field that a stock peer may leave out is optional here.
import { z } from 'zod';
import type { Metadata } from '../tasks/task.ts';
import { LONGEST_SECONDS } from './spec.ts';

export const PRIORITIES = { high: 1, normal: 0, low: -1 } as const;
export const prioritySchema = z.enum(['high', 'normal', 'low']);
export const timeoutSchema = z.number().positive().max(LONGEST_SECONDS);

const text = z.string().nullish();
const stateSchema = z.record(z.string(), z.unknown());

export const taskEnvelopeSchema = z.object({
  task: z
    .object({
      task_id: text,
      name: text,
      description: text,
      capability: text,
      input: z.unknown().optional(),
      constraints: z.object({ timeout: timeoutSchema.nullish() }).nullish(),
    })
    .prefault({}),
  context: z
    .object({ priority: prioritySchema.catch('normal'), shared_state: stateSchema.nullish() })
    .nullish(),
});

export const cancelSchema = z.object({ task_id: z.string() });

const tokenUsageSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  totalTokens: z.number(),
});
export type TokenUsage = z.infer<typeof tokenUsageSchema>;

const usageSchema = z.object({
  latency_ms: z.number().optional(),
  tokenUsage: tokenUsageSchema.optional(),
  toolsInvoked: z.array(z.string()).optional(),
  iterationsCount: z.number().optional(),
});

const errorSchema = z.object({
  code: z.string().catch('ERR_UNKNOWN'),
  message: z.string(),
  retryable: z.boolean().catch(false),
});

/** The plain text is how both sides refuse a request before it becomes a task. */
export const wireErrorSchema = z.union([
  errorSchema,
  z.string().transform((message) => errorSchema.parse({ message })),
]);

export const resultEnvelopeSchema = z.looseObject({
  status: z.string().optional(),
  output: z.unknown().optional(),
  summary: z.string().optional().catch(undefined),
  usage: usageSchema.optional().catch(undefined),
  error: wireErrorSchema.optional().catch(undefined),
  shared_state: stateSchema.optional().catch(undefined),
});

/** One task, as a queen gives it to a bee. */
export interface Assignment {
  taskId: string;
  capability: string;
  input: unknown;
  sharedState: Metadata;
  priority: z.infer<typeof prioritySchema>;
  timeoutMs?: number;
}

export interface Outcome {
  output: unknown;
  summary?: string;
  usage?: z.infer<typeof usageSchema>;
  /** What the next step of a plan starts from. */
  shared_state?: Metadata;
}
