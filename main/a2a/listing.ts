import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import type { TaskState } from '../tasks/task.ts';
import type { Call } from './call.ts';
import { historyLengthSchema, idSchema, toWireTask, type WireTask } from './wire.ts';

/** A token names the last task given, by its time of change and its key, so new work shifts no page. */
const pageTokenSchema = z
  .string()
  .regex(/^\d{1,16}\.\d{1,16}$/, 'Not a token that this agent gave')
  .transform((token) => {
    const [updatedAt = 0, key = 0] = token.split('.').map(Number);
    return { updatedAt, key };
  });

/** Protobuf writes an unset string as an empty one. */
export function unlessEmpty<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return z.preprocess((value) => (value === '' ? undefined : value), schema.optional()).optional();
}

export const listingSchema = z.object({
  contextId: unlessEmpty(idSchema),
  pageSize: z.int().min(1).max(100).default(50),
  pageToken: unlessEmpty(pageTokenSchema),
  historyLength: historyLengthSchema,
  statusTimestampAfter: z.iso.datetime({ offset: true }).transform(Date.parse).optional(),
  includeArtifacts: z.boolean().default(false),
});

export interface TaskPage {
  tasks: WireTask[];
  nextPageToken: string;
  pageSize: number;
  totalSize: number;
}

export async function listTasks(
  { agent: { engine }, callerId }: Call,
  query: z.infer<typeof listingSchema> & { status?: TaskState },
): Promise<TaskPage> {
  const { contextId, status, pageSize, historyLength, includeArtifacts } = query;
  const filter = { contextId, states: status && [status], updatedSince: query.statusTimestampAfter };

  const found = await engine.list(callerId, filter, { after: query.pageToken, limit: pageSize + 1 });
  const page = found.slice(0, pageSize);
  const after = page.at(-1);
  const hasMore =
    found.length > pageSize ||
    (after && (await engine.list(callerId, filter, { after, limit: 1 })).length > 0);
  const last = hasMore ? after : undefined;
  return {
    tasks: page.map((task) => ({
      ...toWireTask(task, historyLength),
      artifacts: includeArtifacts ? task.artifacts : undefined,
    })),
    nextPageToken: last ? `${last.updatedAt}.${last.key}` : '',
    pageSize,
    totalSize: await engine.count(callerId, filter),
  };
}

/** For a reply with no place for a page token, which would otherwise pass for the whole list. */
export function listTooLarge(): SkepError {
  return new SkepError(
    'too-large',
    `These tasks hold more than the ${LIMITS.listedBytes / 2 ** 20} MiB of one list. Use ListTasks of A2A 1.0, which has pages, or clear some contexts.`,
  );
}
