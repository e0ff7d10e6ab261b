import { z } from 'zod';
import { SkepError, messageOf } from '../base/errors.ts';
import { type Grant, mustSign, permissionsSchema, scopesIn } from './caller.ts';

const HYDRA_TIMEOUT_MS = 5_000;

export const hydraSettingsSchema = permissionsSchema.omit({ scopes: true }).extend({
  adminUrl: z.url({
    protocol: /^https?$/,
    error: "Give Hydra's admin address, such as http://127.0.0.1:4445.",
  }),
  /** Whether a client whose id is not a DID gets in on its token alone. */
  allowUnsigned: z.boolean(),
});
export type HydraSettings = z.infer<typeof hydraSettingsSchema>;

const introspectionSchema = z.object({
  active: z.boolean(),
  client_id: z.string().optional(),
  sub: z.string().optional(),
  scope: z.string().default(''),
  exp: z.number().optional(),
  token_use: z.string().default('access_token'),
});

const clientSchema = z.object({
  client_name: z.string().optional(),
  metadata: z.object({ public_key: z.string().optional() }).nullish(),
});

async function ask<Reply>(
  adminUrl: string,
  path: string,
  schema: z.ZodType<Reply>,
  form?: Record<string, string>,
): Promise<Reply> {
  try {
    const response = await fetch(`${adminUrl.replace(/\/$/, '')}/admin/${path}`, {
      ...(form && { method: 'POST', body: new URLSearchParams(form) }),
      redirect: 'error',
      signal: AbortSignal.timeout(HYDRA_TIMEOUT_MS),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return schema.parse(JSON.parse(text));
  } catch (error) {
    const unreadable = error instanceof z.ZodError || error instanceof SyntaxError;
    const cause = unreadable ? 'an answer of the wrong form' : messageOf((error as Error).cause ?? error);
    throw new SkepError(
      'hydra-unreachable',
      `Hydra's admin API at ${adminUrl} failed: ${cause}. Check the address and that Hydra is running.`,
    );
  }
}

/** Throws unless a Hydra admin API answers there. */
export async function probeHydra({ adminUrl }: HydraSettings): Promise<void> {
  await ask(adminUrl, 'oauth2/introspect', introspectionSchema, { token: 'probe' });
}

/** Asks on every request, so that a token revoked in Hydra stops working at once. */
export async function hydraGrant(settings: HydraSettings, token: string): Promise<Grant | undefined> {
  const { adminUrl, allowUnsigned, agentIds, requestsPerMinute } = settings;
  const reply = await ask(adminUrl, 'oauth2/introspect', introspectionSchema, { token });
  const { client_id: id, exp } = reply;
  if (!reply.active || reply.token_use !== 'access_token' || !id || !exp) return undefined;
  // Tasks belong to the client, so tokens that one client holds for several users would share theirs.
  if (reply.sub !== id) return undefined;
  if (!mustSign({ id }) && !allowUnsigned) return undefined;

  const details = mustSign({ id })
    ? await ask(adminUrl, `clients/${encodeURIComponent(id)}`, clientSchema)
    : undefined;
  const scopes = scopesIn(reply.scope);
  return {
    client: {
      // The prefix keeps a Hydra client from taking the id of one of this host's own unsigned callers.
      id: details ? id : `hydra:${id}`,
      name: details?.client_name || id,
      publicKey: details?.metadata?.public_key ?? null,
      scopes,
      agentIds,
      requestsPerMinute,
    },
    scopes,
    expiresAt: exp * 1000,
  };
}
