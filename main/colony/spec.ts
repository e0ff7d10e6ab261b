import { z } from 'zod';

/** Longer, and a timer would overflow. */
export const LONGEST_SECONDS = 7 * 24 * 3600;

/** `${VAR}` always gives text, so numbers and switches are also read from text. */
function whole(
  least: number,
  most: number,
  fallback: number,
): z.ZodDefault<z.ZodType<number, number | string>> {
  const expected = `expected a whole number from ${least} to ${most}`;
  const digits = z.string().regex(/^\d+$/, expected).transform(Number);
  return z
    .union([z.number(), digits], expected)
    .pipe(z.int(expected).min(least, expected).max(most, expected))
    .default(fallback);
}

const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false').default(false);
const name = z.string().trim().min(1, 'it is empty').max(200);
const described = z.array(z.looseObject({ id: name })).default([]);

export const capabilitiesSchema = z.array(name).min(1, 'list at least one').max(500);

export const endpointAuthSchema = z.object({
  type: z.enum(['bearer', 'hmac']),
  secret: z.string().min(1, 'it is empty').max(4096),
  hmac: z
    .object({
      max_skew_seconds: whole(1, LONGEST_SECONDS, 300),
      nonce_ttl_seconds: whole(1, LONGEST_SECONDS, 300),
    })
    .prefault({}),
});
export type EndpointAuth = z.infer<typeof endpointAuthSchema>;

/** The whole of bee.yaml. A bee sends it to the queen as it joins. */
export const beeSpecSchema = z.object({
  identity: z.object({
    role: z.enum(['worker', 'scout']),
    name,
    description: z.string().max(10_000).default(''),
    tags: z.array(name).max(100).default([]),
  }),
  runtime: z
    .object({
      protocol: z.literal('http').default('http'),
      endpoint: z.url({ protocol: /^https?$/ }).optional(),
      health_check: z
        .object({
          enabled: flag,
          port: whole(0, 65_535, 9010),
          path: z.string().startsWith('/').default('/health'),
        })
        .prefault({}),
    })
    .prefault({}),
  capabilities: capabilitiesSchema,
  model: z.looseObject({ name: z.string().optional() }).optional(),
  tools: described,
  skills: described,
  constraints: z
    .object({
      max_concurrent: whole(1, 100_000, 1),
      timeout_default: whole(1, LONGEST_SECONDS, 30),
      queue_max: whole(0, 1_000_000, 100),
      queue_strategy: z.enum(['fifo', 'priority']).default('fifo'),
      retry_max: whole(0, 100, 3),
    })
    .prefault({}),
  security: z
    .object({ endpoint_auth: endpointAuthSchema.optional(), allow_insecure_endpoint: flag })
    .prefault({}),
  heartbeat: z.object({ interval: whole(1, 3600, 10) }).prefault({}),
});
export type BeeSpec = z.infer<typeof beeSpecSchema>;
export type BeeSpecInput = z.input<typeof beeSpecSchema>;
