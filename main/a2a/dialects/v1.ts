import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { TASK_STATES, isFinal } from '../../tasks/task.ts';
import {
  cancel,
  getTask,
  mapStream,
  messaging,
  reading,
  send,
  sendStreaming,
  subscribe,
  writing,
} from '../call.ts';
import type { Methods, Sending } from '../call.ts';
import { NO_EXTENDED_CARD, hasExtendedCard, v1Card } from '../card.ts';
import { parseParams } from '../errors.ts';
import { listTasks, listingSchema, unlessEmpty } from '../listing.ts';
import { historyLengthSchema, idSchema, incomingMessageSchema, toWireTask, webhookSchema } from '../wire.ts';
import type { Webhook } from '../wire.ts';
import { fromV1Message, fromV1State, toV1Event, toV1State, toV1Task } from './v1-json.ts';

const v1WebhookSchema = z
  .looseObject({
    id: unlessEmpty(z.string()),
    authentication: z
      .object({ scheme: z.string(), credentials: z.string().optional() })
      .transform(({ scheme, credentials }) => ({ schemes: [scheme], credentials }))
      .optional(),
  })
  .transform((config): unknown => config)
  .pipe(webhookSchema);

const sendSchema = z.object({
  message: z.preprocess(fromV1Message, incomingMessageSchema),
  configuration: z
    .object({
      returnImmediately: z.boolean().optional(),
      historyLength: historyLengthSchema,
      taskPushNotificationConfig: v1WebhookSchema.optional(),
    })
    .optional(),
});
const taskSchema = z.object({ id: idSchema, historyLength: historyLengthSchema });
const listSchema = listingSchema.extend({
  status: z
    .enum([...TASK_STATES, 'unknown' as const].map(toV1State))
    .transform((name) => TASK_STATES.find((state) => state === fromV1State(name)))
    .optional(),
});
const webhooksSchema = z.object({ taskId: idSchema });
const oneWebhookSchema = webhooksSchema.extend({ id: idSchema });

function parseSending(params: unknown): Sending {
  const { message, configuration = {} } = parseParams(sendSchema, params);
  const { returnImmediately, historyLength, taskPushNotificationConfig: config } = configuration;
  return {
    message,
    blocking: !returnImmediately,
    historyLength,
    webhook: config && { config, dialect: '1.0' },
  };
}

function toV1Webhook(taskId: string, { authentication: given, ...config }: Webhook): unknown {
  return {
    ...config,
    taskId,
    authentication: given && { scheme: given.schemes[0], credentials: given.credentials },
  };
}

export const V1_METHODS = {
  SendMessage: messaging(async (call, params) => toV1Event(await send(call, parseSending(params)))),
  SendStreamingMessage: messaging(async (call, params) =>
    mapStream(await sendStreaming(call, parseSending(params)), toV1Event),
  ),
  GetTask: reading(async (call, params) => {
    const { id, historyLength } = parseParams(taskSchema, params);
    return toV1Task(toWireTask(await getTask(call, id), historyLength));
  }),
  ListTasks: reading(async (call, params) => {
    const page = await listTasks(call, parseParams(listSchema, params));
    return { ...page, tasks: page.tasks.map(toV1Task) };
  }),
  CancelTask: writing(async (call, params) =>
    toV1Task(await cancel(call, parseParams(taskSchema, params).id)),
  ),
  SubscribeToTask: reading(async (call, params) => {
    const task = await getTask(call, parseParams(taskSchema, params).id);
    if (isFinal(task.state)) {
      throw new SkepError('task-finished', `Task ${task.id} is already ${task.state}. Read it with GetTask.`);
    }
    return mapStream(subscribe(call, task, { untilFinal: true }), toV1Event);
  }),
  CreateTaskPushNotificationConfig: writing(async (call, params) => {
    const task = await getTask(call, parseParams(webhooksSchema, params).taskId);
    const { id = randomUUID(), ...target } = parseParams(v1WebhookSchema, params);
    const config = { id, ...target };
    return toV1Webhook(task.id, await call.pusher.set(task, { config, dialect: '1.0' }));
  }),
  GetTaskPushNotificationConfig: reading(async (call, params) => {
    const { taskId, id } = parseParams(oneWebhookSchema, params);
    return toV1Webhook(taskId, await call.pusher.get(await getTask(call, taskId), id));
  }),
  ListTaskPushNotificationConfigs: reading(async (call, params) => {
    const { taskId } = parseParams(webhooksSchema, params);
    const all = await call.pusher.list(await getTask(call, taskId));
    return { configs: all.map((config) => toV1Webhook(taskId, config)), nextPageToken: '' };
  }),
  DeleteTaskPushNotificationConfig: writing(async (call, params) => {
    const { taskId, id } = parseParams(oneWebhookSchema, params);
    await call.pusher.remove(await getTask(call, taskId), id);
    return {};
  }),
  GetExtendedAgentCard: reading(({ agent, baseUrl }) => {
    if (!hasExtendedCard(agent)) throw new SkepError('unsupported', NO_EXTENDED_CARD);
    return v1Card(agent, baseUrl, { extended: true });
  }),
} satisfies Methods;
