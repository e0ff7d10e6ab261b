export type Dialect = '1.0' | '0.3' | 'bindu';

/** The ids of the last task that was seen, which the templates fill in. */
export interface Recent {
  taskId: string;
  contextId: string;
}

type Template = (recent: Recent) => object;

const TEXT = 'Hello';
const id = (): string => crypto.randomUUID();
const byId: Template = ({ taskId }) => ({ id: taskId });
const byTaskId: Template = ({ taskId }) => ({ taskId });
const nothing: Template = () => ({});
const legacyMessage = (): object => ({
  kind: 'message',
  messageId: id(),
  role: 'user',
  parts: [{ kind: 'text', text: TEXT }],
});

const sendV1: Template = () => ({ message: { messageId: id(), role: 'ROLE_USER', parts: [{ text: TEXT }] } });
const sendV03: Template = () => ({ message: legacyMessage() });
const sendBindu: Template = () => ({
  message: { ...legacyMessage(), taskId: id(), contextId: id() },
  configuration: { acceptedOutputModes: ['application/json'] },
});

export const TEMPLATES: Record<Dialect, Record<string, Template>> = {
  '1.0': {
    SendMessage: sendV1,
    SendStreamingMessage: sendV1,
    GetTask: byId,
    ListTasks: () => ({ pageSize: 10 }),
    CancelTask: byId,
    ListTaskPushNotificationConfigs: byTaskId,
    GetExtendedAgentCard: nothing,
  },
  '0.3': {
    'message/send': sendV03,
    'message/stream': sendV03,
    'tasks/get': byId,
    'tasks/cancel': byId,
    'tasks/resubscribe': byId,
    'tasks/pushNotificationConfig/list': byId,
    'agent/getAuthenticatedExtendedCard': nothing,
  },
  bindu: {
    'message/send': sendBindu,
    'message/stream': sendBindu,
    'tasks/get': byTaskId,
    'tasks/list': nothing,
    'tasks/cancel': byTaskId,
    'tasks/feedback': ({ taskId }) => ({ taskId, feedback: 'Helpful', rating: 5, metadata: {} }),
    'contexts/list': nothing,
    'contexts/clear': ({ contextId }) => ({ contextId }),
  },
};

export function bodyFor(dialect: Dialect, method: string, recent: Recent): string {
  const params = TEMPLATES[dialect][method]?.(recent);
  return JSON.stringify({ jsonrpc: '2.0', id: id(), method, params }, null, 2);
}
