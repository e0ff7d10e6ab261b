// Bindu shares 0.3's method names. Its callers make up the ids, name a task `taskId`, and read snake_case.
import { z } from 'zod';
import { codeOf } from '../../base/errors.ts';
import type { Metadata, Task } from '../../tasks/task.ts';
import { cancel, getTask, mapStream, messaging, reading, send, sendStreaming, writing } from '../call.ts';
import type { Call, Method, Methods, Sending } from '../call.ts';
import { parseParams } from '../errors.ts';
import { listTooLarge } from '../listing.ts';
import {
  historyLengthSchema,
  idSchema,
  isRecord,
  metadataSchema,
  toWireTask,
  webhookSchema,
} from '../wire.ts';
import type { WireEvent } from '../wire.ts';
import { toSnakeCase } from './spelling.ts';
import { parseSending } from './v03.ts';

/** Marks a task begun in this dialect, for the later requests whose shape fits both. */
const DIALECT = 'skep.dialect';
/** Bindu's lists have no pages. */
const LIST_LIMIT = 1000;

/** To Bindu, a `historyLength` of 0 means all. */
const lengthSchema = historyLengthSchema.transform((length) => length || undefined).optional();
const taskSchema = z.object({ taskId: idSchema, historyLength: lengthSchema });
const listSchema = z.object({ historyLength: lengthSchema });
const contextSchema = z.object({ contextId: idSchema });
const feedbackSchema = z.object({
  taskId: idSchema,
  feedback: z.string().max(10_000),
  rating: z.int().optional(),
  metadata: metadataSchema.optional(),
});
const webhooksSchema = z.object({ id: idSchema });
const setWebhookSchema = webhooksSchema.extend({ pushNotificationConfig: webhookSchema });
const deleteWebhookSchema = webhooksSchema.extend({ pushNotificationConfigId: idSchema });

function parseBinduSending(params: unknown): Sending {
  const sending = parseSending(params, 'bindu');
  return { ...sending, historyLength: sending.historyLength || undefined, creating: { [DIALECT]: 'bindu' } };
}

/** Its streams open with a status, not with the task. */
function toFrame(event: WireEvent): unknown {
  if (event.kind !== 'task') return toSnakeCase(event);
  const { id, contextId, status } = event;
  return toSnakeCase({ kind: 'status-update', taskId: id, contextId, status, final: false });
}

function inSnakeCase(run: Method['run']): Method['run'] {
  return async (call, params) => toSnakeCase(await run(call, params));
}

const read = (run: Method['run']): Method => reading(inSnakeCase(run));
const write = (run: Method['run']): Method => writing(inSnakeCase(run));

export const BINDU_METHODS: Methods = {
  'message/send': messaging(inSnakeCase((call, params) => send(call, parseBinduSending(params)))),
  'message/stream': messaging(async (call, params) =>
    mapStream(await sendStreaming(call, parseBinduSending(params)), toFrame),
  ),
  'tasks/get': read(async (call, params) => {
    const { taskId, historyLength } = parseParams(taskSchema, params);
    return toWireTask(await getTask(call, taskId), historyLength);
  }),
  'tasks/cancel': write((call, params) => cancel(call, parseParams(taskSchema, params).taskId)),
  'tasks/list': read(async ({ agent, callerId }, params) => {
    const { historyLength } = parseParams(listSchema, params);
    const tasks = await agent.engine.list(callerId, {}, { limit: LIST_LIMIT });
    const after = tasks.length < LIST_LIMIT ? tasks.at(-1) : undefined;
    if (after && (await agent.engine.list(callerId, {}, { after, limit: 1 })).length > 0)
      throw listTooLarge();
    return tasks.sort((a, b) => a.key - b.key).map((task) => toWireTask(task, historyLength));
  }),
  'tasks/feedback': write(async ({ agent, callerId }, params) => {
    const { taskId, feedback: text, rating, metadata } = parseParams(feedbackSchema, params);
    await agent.engine.note(callerId, taskId, { feedback: { text, rating, metadata } });
    return { message: 'The feedback is stored.', taskId };
  }),
  'contexts/list': read(async ({ agent, callerId }, params) => {
    const { historyLength: count = LIST_LIMIT } = parseParams(listSchema, params);
    const contexts = await agent.engine.contexts(callerId, Math.min(count, LIST_LIMIT));
    return contexts.map(({ contextId, taskIds }) => ({ contextId, taskCount: taskIds.length, taskIds }));
  }),
  'contexts/clear': write(async ({ agent, callerId, cleared }, params) => {
    const { contextId } = parseParams(contextSchema, params);
    await cleared.remember(callerId, contextId);
    const count = await agent.engine.clearContext(callerId, contextId);
    return { message: `Context ${contextId} is cleared. Tasks deleted: ${count}.` };
  }),
  'tasks/pushNotificationConfig/set': write(async (call, params) => {
    const { id, pushNotificationConfig: config } = parseParams(setWebhookSchema, params);
    return {
      id,
      pushNotificationConfig: await call.pusher.set(await getTask(call, id), { config, dialect: 'bindu' }),
    };
  }),
  'tasks/pushNotificationConfig/get': read((call, params) =>
    firstWebhook(call, parseParams(taskSchema, params).taskId),
  ),
  'tasks/pushNotificationConfig/list': read((call, params) =>
    firstWebhook(call, parseParams(webhooksSchema, params).id),
  ),
  'tasks/pushNotificationConfig/delete': write(async (call, params) => {
    const { id, pushNotificationConfigId } = parseParams(deleteWebhookSchema, params);
    const task = await getTask(call, id);
    const removed = await call.pusher.get(task, pushNotificationConfigId);
    await call.pusher.remove(task, removed.id);
    return { id, pushNotificationConfig: removed };
  }),
};

async function firstWebhook(call: Call, id: string): Promise<unknown> {
  return { id, pushNotificationConfig: await call.pusher.get(await getTask(call, id)) };
}

async function findTask(call: Call, id: unknown): Promise<Task | undefined> {
  try {
    return typeof id === 'string' ? await getTask(call, id) : undefined;
  } catch (error) {
    if (codeOf(error) === 'task-not-found') return undefined;
    throw error;
  }
}

/** Whether a request that names no A2A version is in Bindu's dialect. `params` is in camelCase. */
export async function speaksBindu(call: Call, method: string, params: Metadata): Promise<boolean> {
  switch (method) {
    case 'message/send':
    case 'message/stream': {
      const { message, configuration } = params;
      if (!isRecord(message) || !message.taskId || !message.contextId) return false;
      if (!isRecord(configuration) || !configuration.acceptedOutputModes) return false;
      const task = await findTask(call, message.taskId);
      return !task || DIALECT in task.metadata;
    }
    case 'tasks/get':
    case 'tasks/cancel':
    case 'tasks/pushNotificationConfig/get':
      return 'taskId' in params && !('id' in params);
    case 'tasks/list':
      return Object.keys(params).every((key) => key === 'historyLength' || key === 'metadata');
    case 'tasks/pushNotificationConfig/set':
      return 'id' in params && !('taskId' in params);
    case 'tasks/pushNotificationConfig/list':
    case 'tasks/pushNotificationConfig/delete':
      return DIALECT in ((await findTask(call, params.id))?.metadata ?? {});
    default:
      return false;
  }
}
