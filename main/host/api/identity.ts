import { z } from 'zod';
import { decodeText } from '../../base/text.ts';
import {
  bearerCallerSchema,
  permissionsSchema,
  signingCallerSchema,
  tokenDaysSchema,
} from '../../identity/caller.ts';
import type { BearerToken, ClientSecret } from '../../identity/callers.ts';
import { hydraSettingsSchema } from '../../identity/hydra.ts';
import { checkNewPassphrase } from '../../identity/passphrase.ts';
import { TOKEN_PATH } from '../../identity/token-endpoint.ts';
import type { Host } from '../host.ts';
import { describeIdentity, didOf, importIdentity, rotateIdentity } from '../identity-holders.ts';
import { procedure, router } from './trpc.ts';

/** Acts on the identity of `agent` (an id or a name), or without one on the owner's. */
const holderProcedure = procedure
  .input(z.object({ agent: z.string().optional() }))
  .use(({ ctx: { host }, input: { agent }, next }) =>
    next({ ctx: { holder: agent === undefined ? undefined : host.agents.get(agent) } }),
  );

/** A caller's name or id. */
const caller = z.string();

/** Agents may be given by name, and are kept by id so that renaming one changes nobody's access. */
function withAgentIds<Input extends { agentIds?: string[] | null }>(host: Host, input: Input): Input {
  return { ...input, agentIds: input.agentIds && input.agentIds.map((name) => host.agents.get(name).id) };
}

export type ShownCredentials = BearerToken | (ClientSecret & { tokenUrl: string });

function withTokenUrl(host: Host, credentials: BearerToken | ClientSecret): ShownCredentials {
  return 'did' in credentials ? { ...credentials, tokenUrl: host.url + TOKEN_PATH } : credentials;
}

const vaultRouter = router({
  status: procedure.query(({ ctx: { host } }) => host.vault.status()),

  /** Without a passphrase, asks the keychain again. */
  unlock: procedure
    .input(z.object({ passphrase: z.string().min(1).optional() }))
    .mutation(async ({ ctx: { host }, input: { passphrase } }) => {
      if (passphrase && host.vault.status().needsNewPassphrase) checkNewPassphrase(passphrase);
      await host.vault.unlock(passphrase);
      return host.vault.status();
    }),

  /** Without a passphrase, moves to the keychain. */
  protect: procedure
    .input(z.object({ passphrase: z.string().optional() }))
    .mutation(async ({ ctx: { host }, input: { passphrase } }) => {
      if (passphrase !== undefined) checkNewPassphrase(passphrase);
      await host.vault.protect(passphrase);
      if (host.env.SKEP_PASSPHRASE) {
        host.log.warn('SKEP_PASSPHRASE no longer opens the keys. Change or unset it before the next start.');
      }
      return host.vault.status();
    }),
});

const callersRouter = router({
  list: procedure.query(({ ctx: { host } }) => host.access.callers.list()),

  add: procedure.input(signingCallerSchema).mutation(async ({ ctx: { host }, input }) => {
    return withTokenUrl(host, await host.access.callers.add(withAgentIds(host, input)));
  }),

  addBearer: procedure
    .input(bearerCallerSchema)
    .mutation(({ ctx: { host }, input }) => host.access.callers.addBearer(withAgentIds(host, input))),

  update: procedure
    .input(
      permissionsSchema
        .extend({ publicKey: signingCallerSchema.shape.publicKey })
        .partial()
        .extend({ caller }),
    )
    .mutation(({ ctx: { host }, input }) =>
      host.access.callers.update(input.caller, withAgentIds(host, input)),
    ),

  reissue: procedure
    .input(z.object({ caller, days: tokenDaysSchema }))
    .mutation(async ({ ctx: { host }, input }) => {
      return withTokenUrl(host, await host.access.callers.reissue(input.caller, input.days));
    }),

  remove: procedure
    .input(z.object({ caller }))
    .mutation(({ ctx: { host }, input }) => host.access.callers.remove(input.caller)),
});

const hydraRouter = router({
  get: procedure.query(({ ctx: { host } }) => host.access.hydra()),

  set: procedure
    .input(z.object({ settings: hydraSettingsSchema.nullable() }))
    .mutation(({ ctx: { host }, input: { settings } }) =>
      host.access.setHydra(settings && withAgentIds(host, settings)),
    ),
});

export const identityRouter = router({
  vault: vaultRouter,
  callers: callersRouter,
  hydra: hydraRouter,

  get: holderProcedure.query(({ ctx: { host, holder } }) => describeIdentity(host, holder)),

  rotate: holderProcedure.mutation(async ({ ctx: { host, holder } }) => {
    await rotateIdentity(host, holder);
    return describeIdentity(host, holder);
  }),

  export: holderProcedure
    .input(z.object({ passphrase: z.string() }))
    .mutation(async ({ ctx: { host, holder }, input: { passphrase } }) => {
      checkNewPassphrase(passphrase);
      return host.identities.export(await didOf(host, holder), passphrase);
    }),

  /** `file` is the file's bytes, in base64. */
  import: holderProcedure
    .input(z.object({ file: z.string(), passphrase: z.string() }))
    .mutation(async ({ ctx: { host, holder }, input: { file, passphrase } }) => {
      await importIdentity(host, holder, decodeText(Buffer.from(file, 'base64')), passphrase);
      return describeIdentity(host, holder);
    }),
});
