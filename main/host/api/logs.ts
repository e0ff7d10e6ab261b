import { z } from 'zod';
import { LOG_LEVELS } from '../../base/log.ts';
import { procedure, router } from './trpc.ts';

export const logsRouter = router({
  list: procedure
    .input(
      z.object({
        /** An agent's id, or `host`. */
        source: z.string().optional(),
        /** The least severe level to show. */
        level: z.enum(LOG_LEVELS).optional(),
        search: z.string().max(500).optional(),
        after: z.int().optional(),
        before: z.int().optional(),
        limit: z.int().min(1).max(50_000).default(500),
      }),
    )
    .query(({ ctx: { host }, input: { level, ...query } }) =>
      host.logbook.read({ ...query, levels: level && LOG_LEVELS.slice(LOG_LEVELS.indexOf(level)) }),
    ),
});
