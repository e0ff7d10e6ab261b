import { z } from 'zod';
import { LIMITS } from '../base/limits.ts';

const webUrl = z.url({ protocol: /^https?$/ });

/** How one agent faces the network. A change to `host` or `tls` takes effect at the next start. */
export const edgeSettingsSchema = z.object({
  auth: z.enum(['signed', 'open']).default('signed'),
  host: z.string().min(1).default('127.0.0.1'),
  tls: z.object({ certFile: z.string().min(1), keyFile: z.string().min(1) }).optional(),
  /** The address that callers use, when a proxy or a tunnel stands in front of the agent. */
  publicUrl: webUrl.optional(),
  corsOrigins: z
    .array(z.union([z.literal('*'), webUrl.overwrite((url) => URL.parse(url)?.origin ?? url)]))
    .default([]),
  /** Whether webhooks and file URLs may point at this computer or a private network. */
  allowPrivateAddresses: z.boolean().default(false),
  streaming: z.boolean().default(true),
  pushNotifications: z.boolean().default(true),
  maxRequestBytes: z.int().min(1024).default(LIMITS.requestBytes),
});

export type EdgeSettings = z.infer<typeof edgeSettingsSchema>;
