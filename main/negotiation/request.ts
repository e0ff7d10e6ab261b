import { z } from 'zod';
import { LIMITS } from '../base/limits.ts';
import { FINEST_DECIMALS, amountSchema } from '../payments/money.ts';
import { weightsSchema } from './score.ts';

/** Python callers send `null` for a field that they leave out. */
function optional<Value, Input>(
  schema: z.ZodType<Value, Input>,
): z.ZodOptional<z.ZodType<Value | undefined, Input | null>> {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

const names = z.array(z.string()).max(100);

/** `0.01`, `"0.01"`, `"$0.01"` or `"0.01 USDC"`. Any other unit is refused, or "50 cents" would allow 50 tokens. */
const budget = z
  .union([z.string().max(100), z.number()], 'Expected an amount such as "0.01"')
  .transform((value) =>
    typeof value === 'number'
      ? value.toLocaleString('en', { useGrouping: false, maximumFractionDigits: FINEST_DECIMALS })
      : value.replace(/^\s*\$|usdc?\s*$/gi, ''),
  )
  .pipe(amountSchema);

/** The body of `POST /agent/negotiation`. */
export const bidRequestSchema = z.object({
  task_summary: z
    .string()
    .trim()
    .min(1, 'Say what the task is')
    .max(LIMITS.negotiationSummaryChars, `The limit is ${LIMITS.negotiationSummaryChars} characters`),
  task_details: optional(z.string()),
  input_mime_types: optional(names),
  output_mime_types: optional(names),
  max_latency_ms: optional(z.number().nonnegative()),
  max_cost_amount: optional(budget),
  required_tools: optional(names),
  forbidden_tools: optional(names),
  min_score: optional(z.number()),
  weights: optional(weightsSchema),
});

export type BidRequest = z.output<typeof bidRequestSchema>;
