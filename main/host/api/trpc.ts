import { initTRPC } from '@trpc/server';
import { ZodError, z } from 'zod';
import { SkepError, messageOf } from '../../base/errors.ts';
import { ApprovalNeeded } from '../../payments/order.ts';
import type { Host } from '../host.ts';

/** Far above an agent's own limit, which its owner may raise, so that the agent is the one to refuse a message. */
export const MAX_BODY_BYTES = 300 * 2 ** 20;
const TOO_LARGE = `The request is over the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB. Send less.`;

export function reasonOf(cause: unknown): string | undefined {
  if (cause instanceof SkepError) return cause.code as string;
  return cause instanceof ZodError ? 'invalid-input' : undefined;
}

const trpc = initTRPC.context<{ host: Host }>().create({
  isDev: false,
  errorFormatter: ({ shape, error: { cause, code } }) => ({
    ...shape,
    message:
      cause instanceof ZodError ? messageOf(cause) : code === 'PAYLOAD_TOO_LARGE' ? TOO_LARGE : shape.message,
    data: {
      ...shape.data,
      reason: reasonOf(cause),
      quote: cause instanceof ApprovalNeeded ? cause.quote : undefined,
    },
  }),
});

export const router = trpc.router;

/** After a mutation, every open view of its router's data fetches again. */
export const procedure = trpc.procedure.use(async ({ ctx, next, path, type }) => {
  const result = await next();
  if (type === 'mutation') ctx.host.changes.notify(path.replace(/\..*/, ''));
  return result;
});

/** Acts on the agent whose id or name is `id`. */
export const agentProcedure = procedure
  .input(z.object({ id: z.string() }))
  .use(({ ctx, input, next }) => next({ ctx: { agent: ctx.host.agents.get(input.id) } }));
