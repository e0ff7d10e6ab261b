import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { AgentClient } from '../../a2a/client/agent-client.ts';
import { hasSettled } from '../../a2a/client/replies.ts';
import { OPEN_CALLER } from '../../a2a/gate.ts';
import type { Verdict } from '../../a2a/result-signature.ts';
import { idSchema, metadataSchema, partSchema, type WireTask } from '../../a2a/wire.ts';
import { quoteSchema } from '../../payments/order.ts';
import type { Host } from '../host.ts';
import {
  addRemote,
  connectTo,
  findLocal,
  grantSchema,
  listRemotes,
  removeRemote,
  withoutPlainToken,
} from '../remotes.ts';
import { procedure, router } from './trpc.ts';

/** Shorter than any HTTP client's patience. */
const WAIT_MS = 60_000;

/** `target` is a local agent's id or name, a remote agent's id, or any agent's address. */
const clientProcedure = procedure
  .input(z.object({ target: z.string() }))
  .use(async ({ ctx, input, next }) => next({ ctx: { client: await connectTo(ctx.host, input.target) } }));
const taskProcedure = clientProcedure.input(z.object({ taskId: z.string() }));
const rawProcedure = procedure
  .input(z.object({ target: z.string(), body: z.string(), unsigned: z.boolean().optional() }))
  .use(async ({ ctx, input, next }) =>
    next({ ctx: { client: await connectTo(ctx.host, input.target, input) } }),
  );

type Checked = { task: WireTask; signature: Verdict };

function checked(client: AgentClient, task: WireTask): Checked {
  return { task, signature: client.verify(task) };
}

async function keptIfBought(host: Host, target: string, seen: Checked): Promise<Checked> {
  const { task, signature } = seen;
  if (hasSettled(task) && signature !== 'failed')
    await host.market.ledger.purchases.refresh({ target, task });
  return seen;
}

/** A2A 1.0 wants its version named, and only its methods start with a capital. */
function versionHeader(body: string): Record<string, string> {
  return /"method"\s*:\s*"[A-Z]/.test(body) ? { 'a2a-version': '1.0' } : {};
}

async function storedKey(host: Host, target: string, taskId: string): Promise<number | undefined> {
  const agent = findLocal(host, target);
  if (!agent) return undefined;
  const callerId = agent.settings.auth === 'open' ? OPEN_CALLER : (await host.identities.owner()).did;
  return (await host.taskStore.find({ agentId: agent.id, callerId }, taskId))?.key;
}

export const remoteRouter = router({
  list: procedure.query(({ ctx: { host } }) => listRemotes(host)),

  add: procedure
    .input(z.object({ url: z.string(), credentials: grantSchema.optional() }))
    .mutation(({ ctx: { host }, input }) => addRemote(host, input.url, input.credentials)),

  remove: procedure
    .input(z.object({ id: z.string() }))
    .mutation(({ ctx: { host }, input }) => removeRemote(host, input.id)),

  /** Does not wait for the work. `key` finds a local agent's task in the `tasks` router. */
  send: procedure
    .input(
      z.object({
        target: z.string(),
        parts: z.array(partSchema).min(1),
        taskId: idSchema.optional(),
        contextId: idSchema.optional(),
        metadata: metadataSchema.optional(),
        /** For a priced agent: whether the caps may stand in for the owner, and the quote that the owner agreed to. */
        unattended: z.boolean().default(false),
        approved: quoteSchema.optional(),
      }),
    )
    .mutation(({ ctx: { host }, input: { target, unattended, approved, ...outgoing } }) => {
      const { buyer } = host.market;
      const key = randomUUID();
      const message = { ...outgoing, messageId: randomUUID() };
      return buyer.purchase({ key, unattended, approved }, async (through) => {
        const client = await connectTo(host, target, { through });
        const seller = { target, endpoint: client.profile.endpoint };
        await buyer.keep(key, { ...seller, message });
        const task = await client.send(message);
        const seen = checked(client, task);
        if (seen.signature !== 'failed') await buyer.keep(key, { ...seller, task });
        return { ...seen, key: await storedKey(host, target, task.id) };
      });
    }),

  /** The whole task at each change, with the result so far, until it has ended or needs input. */
  follow: taskProcedure.subscription(async function* ({ ctx: { client, host }, input, signal }) {
    for await (const task of client.follow(await client.get(input.taskId, signal), signal)) {
      yield await keptIfBought(host, input.target, checked(client, task));
    }
  }),

  /** The task once it has ended or needs input, or else as it stands after a minute. */
  wait: taskProcedure.query(async ({ ctx: { client, host }, input }) => {
    const patience = AbortSignal.timeout(WAIT_MS);
    let task = await client.get(input.taskId);
    try {
      for await (const latest of client.follow(task, patience)) task = latest;
    } catch (error) {
      if (!patience.aborted) throw error;
    }
    return keptIfBought(host, input.target, checked(client, task));
  }),

  cancel: taskProcedure.mutation(({ ctx: { client }, input }) => client.cancel(input.taskId)),

  profile: clientProcedure.query(({ ctx: { client } }) => client.profile),

  /** Signs and posts a JSON-RPC body as it is written. */
  exchange: rawProcedure.mutation(async ({ ctx: { client }, input, signal }) => {
    const { request, ...rest } = await client.exchange(input.body, {
      headers: versionHeader(input.body),
      signal,
    });
    return { ...rest, request: { ...request, headers: withoutPlainToken(request.headers) } };
  }),

  /** Signs such a body without sending it. */
  prepare: rawProcedure.mutation(async ({ ctx: { client }, input }) => {
    const request = await client.prepare(input.body, versionHeader(input.body));
    return { ...request, headers: withoutPlainToken(request.headers) };
  }),
});
