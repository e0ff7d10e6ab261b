import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import { apiKeySchema } from '../../models/endpoint.ts';
import { MODEL_ROLES } from '../../models/models.ts';
import { HOSTED_PROVIDERS } from '../../models/presets.ts';
import { ENVIRONMENT_PROVIDER_ID, modelFactsSchema, newProviderSchema } from '../../models/providers.ts';
import { modelRefSchema } from '../../models/settings.ts';
import { dailyCapSchema } from '../../models/spending.ts';
import { newMcpServerSchema } from '../../models/tools/mcp-servers.ts';
import { listScripts } from '../../models/tools/run-script.ts';
import { agentProcedure, procedure, router } from './trpc.ts';

const byId = z.object({ id: z.string() });
const role = z.enum(MODEL_ROLES);

const providersRouter = router({
  add: procedure
    .input(newProviderSchema.extend({ verify: z.boolean().default(true) }))
    .mutation(({ ctx: { host }, input: { verify, ...provider } }) => {
      host.redactor.learn(provider.key);
      return host.models.addProvider(provider, { verify });
    }),
  replaceKey: procedure
    .input(byId.extend({ key: apiKeySchema.min(1) }))
    .mutation(({ ctx: { host }, input }) => {
      host.redactor.learn(input.key);
      return host.models.providers.replaceKey(input.id, input.key);
    }),
  remove: procedure.input(byId).mutation(({ ctx, input }) => ctx.host.models.removeProvider(input.id)),
  models: procedure.input(byId).query(({ ctx, input }) => ctx.host.models.providers.models(input.id)),
  reload: procedure
    .input(byId)
    .mutation(({ ctx, input }) => ctx.host.models.providers.forgetModels(input.id)),
});

const mcpRouter = router({
  list: procedure.query(({ ctx }) => ctx.host.mcpServers.list()),
  add: procedure.input(newMcpServerSchema).mutation(({ ctx, input }) => ctx.host.mcpServers.add(input)),
  remove: procedure.input(byId).mutation(({ ctx, input }) => ctx.host.mcpServers.remove(input.id)),
  /** A mutation, because it starts the server. */
  test: procedure.input(byId).mutation(async ({ ctx, input }) => {
    const tools = await ctx.host.mcpServers.tools(input.id);
    return tools.map(({ name, description }) => ({ name, description }));
  }),
});

export const modelsRouter = router({
  providers: providersRouter,
  mcp: mcpRouter,

  overview: procedure.query(
    async ({
      ctx: {
        host: { models },
      },
    }) => {
      let problem: string | undefined;
      const chat = await models.defaultModel('chat').catch((error: unknown) => {
        problem = messageOf(error);
        return null;
      });
      const providers = await models.providers.list();
      return {
        off: models.off,
        pinned: models.pinned,
        defaults: { chat, embedding: await models.defaultModel('embedding') },
        problem,
        providers: providers.map((each) => ({
          ...each,
          fromEnvironment: each.id === ENVIRONMENT_PROVIDER_ID,
        })),
        presets: [...HOSTED_PROVIDERS, ...models.localServers],
      };
    },
  ),
  discover: procedure.query(({ ctx }) => ctx.host.models.discover()),
  setDefault: procedure
    .input(z.object({ role, ref: modelRefSchema.nullable() }))
    .mutation(({ ctx, input }) => ctx.host.models.setDefault(input.role, input.ref)),
  test: procedure
    .input(z.object({ role, ref: modelRefSchema }))
    .mutation(({ ctx, input }) => ctx.host.models.test(input.role, input.ref)),

  facts: procedure.input(modelRefSchema).query(({ ctx, input }) => ctx.host.models.providers.facts(input)),
  setFacts: procedure
    .input(z.object({ ref: modelRefSchema, facts: modelFactsSchema }))
    .mutation(({ ctx, input }) => ctx.host.models.providers.setFacts(input.ref, input.facts)),

  spending: procedure.query(({ ctx }) => ctx.host.models.spending.today()),
  setCap: procedure
    .input(z.object({ usd: dailyCapSchema }))
    .mutation(({ ctx, input }) => ctx.host.models.spending.capUsd.set(input.usd)),

  /** This and `grant` change only what they name, so that a stale view cannot bring back a grant. */
  configure: agentProcedure
    .input(z.object({ changes: z.record(z.string(), z.unknown()) }))
    .mutation(({ ctx: { agent }, input }) =>
      agent.configure({ model: { ...agent.settings.model, ...input.changes } }),
    ),

  grant: agentProcedure
    .input(
      z.object({
        list: z.enum(['scriptFolders', 'mcpServers', 'peers']),
        entry: z.string(),
        granted: z.boolean(),
      }),
    )
    .mutation(({ ctx: { agent }, input: { list, entry, granted } }) => {
      const others = agent.settings.model[list].filter((each) => each !== entry);
      return agent.configure({
        model: { ...agent.settings.model, [list]: granted ? [...others, entry] : others },
      });
    }),

  scripts: agentProcedure.query(({ ctx: { agent } }) =>
    Promise.all(
      agent.skills.usable.map(async ({ name, folder }) => ({
        name,
        folder,
        scripts: await listScripts(folder),
      })),
    ),
  ),
});
