// A2A 0.3 over HTTP+JSON: its JSON-RPC methods, respelled on the way in and out.
import type { Metadata } from '../../tasks/task.ts';
import { isStream, mapStream, type Call, type Method } from '../call.ts';
import { v1SecuritySchemes } from '../card.ts';
import { listTooLarge, type TaskPage } from '../listing.ts';
import { isRecord, type Webhook } from '../wire.ts';
import { fromProtoSending, fromProtoWebhook, toProtoEvent, toProtoTask } from './v03-proto.ts';
import { V03_METHODS } from './v03.ts';
import type { V1_METHODS } from './v1.ts';

interface TaskWebhook {
  taskId: string;
  pushNotificationConfig: Webhook;
}

/** Keeps the method's scope and replay rule. `write` takes its result, or each event of its stream. */
function respelled<Result>(
  name: keyof typeof V03_METHODS,
  write: (result: Result, call: Call) => unknown,
  read: (params: Metadata) => Metadata = (params) => params,
): Method {
  const method = V03_METHODS[name];
  return {
    ...method,
    async run(call, params) {
      const result = await method.run(call, read(params as Metadata));
      const respell = (value: unknown): unknown => write(value as Result, call);
      return isStream(result) ? mapStream(result, respell) : respell(result);
    },
  };
}

function toTaskList({ tasks, pageSize, nextPageToken }: TaskPage): unknown[] {
  if (nextPageToken && tasks.length < pageSize) throw listTooLarge();
  return tasks.map(toProtoTask);
}

function toNamedWebhook({ taskId, pushNotificationConfig }: TaskWebhook): Metadata {
  const name = `tasks/${taskId}/pushNotificationConfigs/${pushNotificationConfig.id}`;
  return { name, pushNotificationConfig };
}

/** JavaScript's client posts the config itself, and Python's a request that holds it. */
function readNewWebhook(params: Metadata): Metadata {
  const { pushNotificationConfig } = isRecord(params.config) ? params.config : params;
  return {
    taskId: params.taskId,
    pushNotificationConfig: fromProtoWebhook(pushNotificationConfig, params.configId),
  };
}

function readWebhookPath({ taskId, id }: Metadata): Metadata {
  return { id: taskId, pushNotificationConfigId: id };
}

/** Python's client reads this card as JSON-RPC's and JavaScript's as protobuf, so a scheme has both forms. */
function toTwoFormCard(card: { securitySchemes: Record<string, Metadata> }, { baseUrl }: Call): Metadata {
  const schemes = Object.entries(v1SecuritySchemes(baseUrl)).map(([name, scheme]): [string, Metadata] => [
    name,
    { ...card.securitySchemes[name], ...scheme },
  ]);
  return { ...card, securitySchemes: Object.fromEntries(schemes) };
}

/** Under 1.0's names, since the two versions share their paths. */
export const V03_REST_METHODS: Record<keyof typeof V1_METHODS, Method> = {
  SendMessage: respelled('message/send', toProtoEvent, fromProtoSending),
  SendStreamingMessage: respelled('message/stream', toProtoEvent, fromProtoSending),
  GetTask: respelled('tasks/get', toProtoTask),
  ListTasks: respelled('tasks/list', toTaskList),
  CancelTask: respelled('tasks/cancel', toProtoTask),
  SubscribeToTask: respelled('tasks/resubscribe', toProtoEvent),
  CreateTaskPushNotificationConfig: respelled(
    'tasks/pushNotificationConfig/set',
    toNamedWebhook,
    readNewWebhook,
  ),
  GetTaskPushNotificationConfig: respelled(
    'tasks/pushNotificationConfig/get',
    toNamedWebhook,
    readWebhookPath,
  ),
  ListTaskPushNotificationConfigs: respelled(
    'tasks/pushNotificationConfig/list',
    (all: TaskWebhook[]) => ({ configs: all.map(toNamedWebhook) }),
    readWebhookPath,
  ),
  DeleteTaskPushNotificationConfig: respelled(
    'tasks/pushNotificationConfig/delete',
    () => ({}),
    readWebhookPath,
  ),
  GetExtendedAgentCard: respelled('agent/getAuthenticatedExtendedCard', toTwoFormCard),
};
