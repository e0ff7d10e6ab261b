import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';

interface Kind {
  rpcCode: number;
  /** The HTTP+JSON binding's status. */
  status: number;
  /** The name of the matching `google.rpc.Code`. */
  statusName: string;
  reason: string;
}

const kind = (rpcCode: number, status: number, statusName: string, reason: string): Kind => ({
  rpcCode,
  status,
  statusName,
  reason,
});

const INTERNAL = kind(-32603, 500, 'INTERNAL', 'INTERNAL_ERROR');
const INVALID_PARAMS = kind(-32602, 400, 'INVALID_ARGUMENT', 'INVALID_PARAMS');
const NOT_FOUND = kind(-32001, 404, 'NOT_FOUND', 'TASK_NOT_FOUND');
const UNSUPPORTED = kind(-32004, 400, 'FAILED_PRECONDITION', 'UNSUPPORTED_OPERATION');

/** What each `SkepError` code becomes on the wire. */
const KINDS: Record<string, Kind> = {
  'parse-error': kind(-32700, 400, 'INVALID_ARGUMENT', 'PARSE_ERROR'),
  'invalid-request': kind(-32600, 400, 'INVALID_ARGUMENT', 'INVALID_REQUEST'),
  'method-not-found': kind(-32601, 404, 'NOT_FOUND', 'METHOD_NOT_FOUND'),
  'invalid-params': INVALID_PARAMS,
  'private-address': INVALID_PARAMS,
  'context-mismatch': INVALID_PARAMS,
  unreachable: INVALID_PARAMS,
  'task-not-found': NOT_FOUND,
  'context-not-found': NOT_FOUND,
  'webhook-not-found': NOT_FOUND,
  'task-not-cancelable': kind(-32002, 409, 'FAILED_PRECONDITION', 'TASK_NOT_CANCELABLE'),
  'no-push': kind(-32003, 400, 'FAILED_PRECONDITION', 'PUSH_NOTIFICATION_NOT_SUPPORTED'),
  unsupported: UNSUPPORTED,
  'task-finished': UNSUPPORTED,
  'task-busy': UNSUPPORTED,
  'content-type': kind(-32005, 415, 'INVALID_ARGUMENT', 'CONTENT_TYPE_NOT_SUPPORTED'),
  'no-extended-card': kind(-32007, 400, 'FAILED_PRECONDITION', 'EXTENDED_AGENT_CARD_NOT_CONFIGURED'),
  'version-not-supported': kind(-32009, 400, 'FAILED_PRECONDITION', 'VERSION_NOT_SUPPORTED'),
  'skill-not-found': kind(-32030, 404, 'NOT_FOUND', 'SKILL_NOT_FOUND'),
  'did-not-found': kind(-32603, 404, 'NOT_FOUND', 'DID_NOT_FOUND'),
  'foreign-page': kind(-32600, 403, 'PERMISSION_DENIED', 'FOREIGN_PAGE'),
  'too-large': kind(-32600, 413, 'RESOURCE_EXHAUSTED', 'TOO_LARGE'),
  replayed: kind(-32000, 409, 'ALREADY_EXISTS', 'REPLAYED'),
  'agent-stopped': kind(-32000, 503, 'UNAVAILABLE', 'AGENT_STOPPED'),
  'storage-failed': kind(-32603, 503, 'UNAVAILABLE', 'STORAGE_FAILED'),
  'queue-full': kind(-32000, 503, 'UNAVAILABLE', 'QUEUE_FULL'),
};

export interface WireError extends Kind {
  message: string;
}

/** Only a `SkepError` is written for callers. Anything else goes to the log alone. */
export function toWireError(error: unknown, log: Log): WireError {
  if (error instanceof SkepError) {
    // Some clients look for the specification's own words.
    const title = error.code === 'task-not-found' ? 'Task not found. ' : '';
    return { ...(KINDS[String(error.code)] ?? INTERNAL), message: title + error.message };
  }
  log.error(`A request failed: ${error instanceof Error ? error.stack : String(error)}`);
  return {
    ...INTERNAL,
    message: "The agent could not handle the request. Its owner can see why in the agent's log.",
  };
}

function errorInfo({ reason }: WireError): unknown[] {
  return [{ '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason, domain: 'a2a-protocol.org' }];
}

export function rpcErrorBody(error: WireError, id: unknown, withInfo = false): unknown {
  const data = withInfo ? errorInfo(error) : undefined;
  return { jsonrpc: '2.0', id, error: { code: error.rpcCode, message: error.message, data } };
}

export function restErrorBody(error: WireError): unknown {
  const { status, statusName, message } = error;
  return { error: { code: status, status: statusName, message, details: errorInfo(error) } };
}

export function v03RestErrorBody({ rpcCode, message }: WireError): unknown {
  return { code: rpcCode, message };
}

export function parseParams<Params>(schema: z.ZodType<Params>, params: unknown): Params {
  const parsed = schema.safeParse(params);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${z.core.toDotPath(path) || 'params'}: ${message}`);
  throw new SkepError('invalid-params', `${faults.join('; ')}.`);
}
