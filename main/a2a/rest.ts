// A2A 1.0's HTTP+JSON binding: each path is a method, with its parameters in the path, query and body.
import type { Metadata } from '../tasks/task.ts';
import { isStream, type Call, type Method } from './call.ts';
import { toCamelCase } from './dialects/spelling.ts';
import { V1_METHODS } from './dialects/v1.ts';
import { requestedVersion } from './dialects/version.ts';
import { parseParams, restErrorBody, toWireError } from './errors.ts';
import type { Needs } from './gate.ts';
import { withLastWords, type Reply } from './http.ts';
import { parseJson } from './json.ts';
import { metadataSchema } from './wire.ts';

const BINDINGS: [verb: string, path: RegExp, method: Method, captured?: string[]][] = [
  ['POST', /^\/message:send$/, V1_METHODS.SendMessage],
  ['POST', /^\/message:stream$/, V1_METHODS.SendStreamingMessage],
  ['GET', /^\/tasks$/, V1_METHODS.ListTasks],
  ['POST', /^\/tasks\/([^/]+):cancel$/, V1_METHODS.CancelTask, ['id']],
  ['POST', /^\/tasks\/([^/]+):subscribe$/, V1_METHODS.SubscribeToTask, ['id']],
  ['GET', /^\/tasks\/([^/]+):subscribe$/, V1_METHODS.SubscribeToTask, ['id']],
  ['GET', /^\/tasks\/([^/]+)$/, V1_METHODS.GetTask, ['id']],
  [
    'POST',
    /^\/tasks\/([^/]+)\/pushNotificationConfigs$/,
    V1_METHODS.CreateTaskPushNotificationConfig,
    ['taskId'],
  ],
  [
    'GET',
    /^\/tasks\/([^/]+)\/pushNotificationConfigs$/,
    V1_METHODS.ListTaskPushNotificationConfigs,
    ['taskId'],
  ],
  [
    'GET',
    /^\/tasks\/([^/]+)\/pushNotificationConfigs\/([^/]+)$/,
    V1_METHODS.GetTaskPushNotificationConfig,
    ['taskId', 'id'],
  ],
  [
    'DELETE',
    /^\/tasks\/([^/]+)\/pushNotificationConfigs\/([^/]+)$/,
    V1_METHODS.DeleteTaskPushNotificationConfig,
    ['taskId', 'id'],
  ],
  ['GET', /^\/extendedAgentCard$/, V1_METHODS.GetExtendedAgentCard],
];

export interface RestEndpoint {
  method: string;
  path: RegExp;
  needs: Needs;
  answer(call: Call, input: { body: Buffer; query: URLSearchParams; captures: string[] }): Promise<Reply>;
}

function queryParams(query: URLSearchParams): Metadata {
  const typed = (name: string, text: string): unknown => {
    if (/^(history_?length|page_?size)$/i.test(name)) return Number(text);
    return /^include_?artifacts$/i.test(name) ? text.toLowerCase() === 'true' : text;
  };
  return Object.fromEntries([...query].map(([name, text]) => [name, typed(name, text)]));
}

export const REST_ENDPOINTS: RestEndpoint[] = BINDINGS.map(([verb, path, method, captured = []]) => ({
  method: verb,
  path,
  needs: method,
  async answer(call, { body, query, captures }) {
    requestedVersion(call.request);
    const params = {
      // A signature does not cover the query, so nothing in it may shape a change.
      ...(verb === 'GET' && queryParams(query)),
      ...(body.length > 0 && parseParams(metadataSchema, parseJson(body))),
      ...Object.fromEntries(captured.map((name, index) => [name, captures[index]])),
    };
    const result = await method.run(call, toCamelCase(params));
    if (!isStream(result)) return { body: result };
    return {
      events: withLastWords(
        result,
        (event) => event,
        (error) => restErrorBody(toWireError(error, call.agent.log)),
      ),
    };
  },
}));
