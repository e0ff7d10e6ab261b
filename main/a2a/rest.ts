// The HTTP+JSON binding of A2A 1.0 and 0.3: each path is a method, with its parameters in the path, query and body.
import type { Metadata } from '../tasks/task.ts';
import { isStream, type Call, type Method } from './call.ts';
import { toCamelCase } from './dialects/spelling.ts';
import { V03_REST_METHODS } from './dialects/v03-rest.ts';
import { V1_METHODS } from './dialects/v1.ts';
import { requestedVersion } from './dialects/version.ts';
import { parseParams, restErrorBody, toWireError, v03RestErrorBody, type WireError } from './errors.ts';
import type { Needs } from './gate.ts';
import { withLastWords, type Reply } from './http.ts';
import { parseJson } from './json.ts';
import { metadataSchema } from './wire.ts';

type MethodName = keyof typeof V1_METHODS;
type Binding = [verb: string, template: string, name: MethodName];

interface Version {
  prefix: string;
  cardPath: string;
  methods: Record<MethodName, Method>;
  errorBody: (error: WireError) => unknown;
}

const VERSIONS: Version[] = [
  { prefix: '', cardPath: '/extendedAgentCard', methods: V1_METHODS, errorBody: restErrorBody },
  // 0.3 is the one whose paths begin with /v1.
  { prefix: '/v1', cardPath: '/card', methods: V03_REST_METHODS, errorBody: v03RestErrorBody },
];

const PLACEHOLDER = /\{(\w+)\}/g;
const BINDINGS: Binding[] = [
  ['POST', '/message:send', 'SendMessage'],
  ['POST', '/message:stream', 'SendStreamingMessage'],
  ['GET', '/tasks', 'ListTasks'],
  ['POST', '/tasks/{id}:cancel', 'CancelTask'],
  ['POST', '/tasks/{id}:subscribe', 'SubscribeToTask'],
  ['GET', '/tasks/{id}:subscribe', 'SubscribeToTask'],
  ['GET', '/tasks/{id}', 'GetTask'],
  ['POST', '/tasks/{taskId}/pushNotificationConfigs', 'CreateTaskPushNotificationConfig'],
  ['GET', '/tasks/{taskId}/pushNotificationConfigs', 'ListTaskPushNotificationConfigs'],
  ['GET', '/tasks/{taskId}/pushNotificationConfigs/{id}', 'GetTaskPushNotificationConfig'],
  ['DELETE', '/tasks/{taskId}/pushNotificationConfigs/{id}', 'DeleteTaskPushNotificationConfig'],
];

export interface RestEndpoint {
  method: string;
  path: RegExp;
  operation: MethodName;
  needs: Needs;
  errorBody: Version['errorBody'];
  answer(call: Call, input: { body: Buffer; query: URLSearchParams; captures: string[] }): Promise<Reply>;
}

function queryParams(query: URLSearchParams): Metadata {
  const typed = (name: string, text: string): unknown => {
    if (/^(history_?length|page_?size)$/i.test(name)) return Number(text);
    return /^include_?artifacts$/i.test(name) ? text.toLowerCase() === 'true' : text;
  };
  return Object.fromEntries([...query].map(([name, text]) => [name, typed(name, text)]));
}

function endpointOf({ prefix, methods, errorBody }: Version, [verb, template, name]: Binding): RestEndpoint {
  const captured = Array.from(template.matchAll(PLACEHOLDER), ([, field = '']) => field);
  return {
    method: verb,
    path: new RegExp(`^${prefix}${template.replace(PLACEHOLDER, '([^/]+)')}$`),
    operation: name,
    needs: methods[name],
    errorBody,
    async answer(call, { body, query, captures }) {
      requestedVersion(call.request);
      const params = {
        // A signature does not cover the query, so nothing in it may shape a change.
        ...(verb === 'GET' && queryParams(query)),
        ...(body.length > 0 && parseParams(metadataSchema, parseJson(body))),
        ...Object.fromEntries(captured.map((field, index) => [field, captures[index]])),
      };
      const result = await methods[name].run(call, toCamelCase(params));
      if (!isStream(result)) return { body: result };
      return {
        events: withLastWords(
          result,
          (event) => event,
          (error) => errorBody(toWireError(error, call.agent.log)),
        ),
      };
    },
  };
}

export const REST_ENDPOINTS: RestEndpoint[] = VERSIONS.flatMap((version) => {
  const card: Binding = ['GET', version.cardPath, 'GetExtendedAgentCard'];
  return [...BINDINGS, card].map((binding) => endpointOf(version, binding));
});
