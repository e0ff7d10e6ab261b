import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { TASK_STATES } from '../../tasks/task.ts';
import { cancel, getTask, messaging, reading, send, sendStreaming, subscribe, writing } from '../call.ts';
import type { Methods, Sending } from '../call.ts';
import { NO_EXTENDED_CARD, hasExtendedCard, legacyCard } from '../card.ts';
import { parseParams } from '../errors.ts';
import { listTasks, listingSchema } from '../listing.ts';
import { historyLengthSchema, idSchema, incomingMessageSchema, toWireTask, webhookSchema } from '../wire.ts';

const sendSchema = z.object({
  message: incomingMessageSchema,
  configuration: z
    .object({
      blocking: z.boolean().optional(),
      historyLength: historyLengthSchema,
      pushNotificationConfig: webhookSchema.optional(),
    })
    .optional(),
});
const taskSchema = z.object({ id: idSchema, historyLength: historyLengthSchema });
const listSchema = listingSchema.extend({ status: z.enum(TASK_STATES).optional() });
const setWebhookSchema = z.object({ taskId: idSchema, pushNotificationConfig: webhookSchema });
const getWebhookSchema = z.object({ id: idSchema, pushNotificationConfigId: idSchema.optional() });
const deleteWebhookSchema = getWebhookSchema.required();

/** Bindu's dialect sends the same fields, but does not wait unless asked to. */
export function parseSending(params: unknown, dialect: '0.3' | 'bindu'): Sending {
  const { message, configuration = {} } = parseParams(sendSchema, params);
  const { blocking = dialect === '0.3', historyLength, pushNotificationConfig: config } = configuration;
  return { message, blocking, historyLength, webhook: config && { config, dialect } };
}

export const V03_METHODS = {
  'message/send': messaging((call, params) => send(call, parseSending(params, '0.3'))),
  'message/stream': messaging((call, params) => sendStreaming(call, parseSending(params, '0.3'))),
  'tasks/get': reading(async (call, params) => {
    const { id, historyLength } = parseParams(taskSchema, params);
    return toWireTask(await getTask(call, id), historyLength);
  }),
  'tasks/list': reading((call, params) => listTasks(call, parseParams(listSchema, params))),
  'tasks/cancel': writing((call, params) => cancel(call, parseParams(taskSchema, params).id)),
  'tasks/resubscribe': reading(async (call, params) =>
    subscribe(call, await getTask(call, parseParams(taskSchema, params).id)),
  ),
  'tasks/pushNotificationConfig/set': writing(async (call, params) => {
    const { taskId, pushNotificationConfig: config } = parseParams(setWebhookSchema, params);
    const added = await call.pusher.set(await getTask(call, taskId), { config, dialect: '0.3' });
    return { taskId, pushNotificationConfig: added };
  }),
  'tasks/pushNotificationConfig/get': reading(async (call, params) => {
    const { id, pushNotificationConfigId } = parseParams(getWebhookSchema, params);
    const found = await call.pusher.get(await getTask(call, id), pushNotificationConfigId);
    return { taskId: id, pushNotificationConfig: found };
  }),
  'tasks/pushNotificationConfig/list': reading(async (call, params) => {
    const { id } = parseParams(taskSchema, params);
    const all = await call.pusher.list(await getTask(call, id));
    return all.map((pushNotificationConfig) => ({ taskId: id, pushNotificationConfig }));
  }),
  'tasks/pushNotificationConfig/delete': writing(async (call, params) => {
    const { id, pushNotificationConfigId } = parseParams(deleteWebhookSchema, params);
    await call.pusher.remove(await getTask(call, id), pushNotificationConfigId);
    return null;
  }),
  'agent/getAuthenticatedExtendedCard': reading(({ agent, baseUrl }) => {
    if (!hasExtendedCard(agent)) throw new SkepError('no-extended-card', NO_EXTENDED_CARD);
    return legacyCard(agent, baseUrl, { extended: true });
  }),
} satisfies Methods;
