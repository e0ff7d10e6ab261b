import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { closeSignal, readBody, type Reply } from '../../a2a/http.ts';
import { codeOf, messageOf } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Log } from '../../base/log.ts';
import type { Metadata } from '../../tasks/task.ts';
import { CONTRACT, incompatibility, isCompatible } from '../contract.ts';
import { BeeError, ErrorCodes, type WireError } from '../errors.ts';
import { messageIn, serveJson, type JsonServer } from '../http.ts';
import { EndpointGuard } from '../signing.ts';
import type { BeeSpec } from '../spec.ts';
import { cancelSchema, taskEnvelopeSchema, type Assignment, type Outcome } from '../wire.ts';

/** What does a bee's work: the SDK's handlers, or a hosted agent. */
export interface Worker {
  spec(): BeeSpec;
  load(): { working: number; queued: number };
  /** Settles as soon as `signal` fires. */
  perform(assignment: Assignment, signal: AbortSignal): Promise<Outcome>;
}

/** The task engine's failures, in the colony's words. */
const FAILURES: Record<string, Omit<WireError, 'message'>> = {
  'queue-full': { code: ErrorCodes.ERR_OVERLOADED, retryable: true },
  timeout: { code: ErrorCodes.ERR_TIMEOUT, retryable: true },
  canceled: { code: ErrorCodes.ERR_TASK_CANCELLED, retryable: false },
  interrupted: { code: ErrorCodes.ERR_UNAVAILABLE, retryable: true },
  'agent-stopped': { code: ErrorCodes.ERR_UNAVAILABLE, retryable: true },
  'no-skill': { code: ErrorCodes.ERR_NO_HANDLER, retryable: false },
};
const NOT_FOUND: Reply = { status: 404, body: { error: 'Not Found' } };
const UNAUTHORIZED: Reply = { status: 401, body: { error: 'Unauthorized' } };

/** Unless an error says otherwise, another bee may do better. */
function wireErrorOf(error: unknown): WireError {
  const code = codeOf(error) ?? ErrorCodes.ERR_UNKNOWN;
  const retryable = !(error instanceof Error && 'retryable' in error && error.retryable === false);
  return { code, retryable, ...(Object.hasOwn(FAILURES, code) && FAILURES[code]), message: messageOf(error) };
}

export function loadOf(worker: Worker): { load: number; active_tasks: number; queue_depth: number } {
  const { working, queued } = worker.load();
  const load = Math.min(1, working / worker.spec().constraints.max_concurrent);
  return { load, active_tasks: working, queue_depth: queued };
}

/** The HTTP side of a bee: tasks, cancels and health. */
export class Endpoint {
  readonly #worker: Worker;
  readonly #log: Log;
  readonly #agentId: () => string | undefined;
  readonly #guard?: EndpointGuard;
  /** One for each request, since a queen may give several steps the same task id. */
  readonly #open = new Set<{ taskId: string; cancel: AbortController; reply: Promise<Reply> }>();

  /** `agentId` is set while the bee is a member. */
  constructor(worker: Worker, log: Log, agentId: () => string | undefined) {
    const auth = worker.spec().security.endpoint_auth;
    this.#worker = worker;
    this.#log = log;
    this.#agentId = agentId;
    this.#guard = auth && new EndpointGuard(auth);
  }

  serveTasks(host: string, port: number): Promise<JsonServer> {
    return this.#serve(host, port, (request, response, path) => this.#command(request, response, path));
  }

  serveHealth(host: string, port: number): Promise<JsonServer> {
    return this.#serve(host, port, () => Promise.resolve(NOT_FOUND));
  }

  /** Resolves once the tasks that are open now have their answers. */
  async drain(): Promise<void> {
    await Promise.all([...this.#open].map(({ reply }) => reply));
  }

  abandon(): void {
    const reason = new BeeError('The bee is closing.', ErrorCodes.ERR_UNAVAILABLE, true);
    for (const { cancel } of this.#open) cancel.abort(reason);
  }

  #serve(
    host: string,
    port: number,
    command: (request: IncomingMessage, response: ServerResponse, path: string) => Promise<Reply>,
  ): Promise<JsonServer> {
    const healthPaths = ['/bee/health', this.#worker.spec().runtime.health_check.path];
    return serveJson(host, port, {
      fault: (_status, error) => ({ error, contract_version: CONTRACT.version }),
      handle: (request, response, path) => {
        if (request.method === 'GET' && healthPaths.includes(path)) return { body: this.#health() };
        return request.method === 'POST' ? command(request, response, path) : NOT_FOUND;
      },
    });
  }

  #health(): Metadata {
    const figures = loadOf(this.#worker);
    const isQueueing = figures.queue_depth > 0;
    const isSwamped = isQueueing && figures.load >= 1;
    const isMember = this.#agentId() !== undefined;
    const isStrained = isQueueing || figures.load >= 0.8 || !isMember;
    return {
      contract_version: CONTRACT.version,
      status: isSwamped ? 'unhealthy' : isStrained ? 'degraded' : 'healthy',
      readiness: isSwamped || !isMember ? 'not_ready' : 'ready',
      ...figures,
      timestamp: new Date().toISOString(),
    };
  }

  async #command(request: IncomingMessage, response: ServerResponse, path: string): Promise<Reply> {
    if (path !== '/bee/task' && path !== '/bee/cancel') return NOT_FOUND;
    const { headers } = request;
    const body =
      this.#guard?.mayAdmit(headers) === false ? undefined : await readBody(request, LIMITS.requestBytes);
    if (!body || this.#guard?.admits(headers, { method: 'POST', url: path, body }) === false) {
      this.#log.warn(
        `Refused a request to ${path}: its credentials are missing, wrong, stale or already used.`,
      );
      return UNAUTHORIZED;
    }
    const message = messageIn(body);
    const { contract_version: version, request_id, session_id, agent_id } = message;
    if (!isCompatible(version)) {
      const refusal = {
        error: incompatibility(version),
        contract_version: CONTRACT.version,
        expected_major: '1',
      };
      return { status: 400, body: refusal };
    }
    const trace = {
      contract_version: version || CONTRACT.version,
      request_id: request_id ?? 'unknown',
      session_id: session_id ?? 'unknown',
      agent_id: agent_id ?? this.#agentId() ?? 'unknown',
    };
    if (path === '/bee/task') return this.#task(assignmentIn(message), trace, closeSignal(response));
    const { task_id } = cancelSchema.parse(message);
    const reason = new BeeError('The queen cancelled the task.', ErrorCodes.ERR_TASK_CANCELLED);
    for (const { taskId, cancel } of this.#open) if (taskId === task_id) cancel.abort(reason);
    return { body: { status: 'cancelled', ...trace } };
  }

  async #task(assignment: Assignment, trace: Metadata, hungUp: AbortSignal): Promise<Reply> {
    const { taskId } = assignment;
    const cancel = new AbortController();
    const reply = this.#perform(assignment, trace, AbortSignal.any([cancel.signal, hungUp]));
    const entry = { taskId, cancel, reply };
    this.#open.add(entry);
    return reply.finally(() => this.#open.delete(entry));
  }

  async #perform(assignment: Assignment, trace: Metadata, signal: AbortSignal): Promise<Reply> {
    const startedAt = performance.now();
    const envelope = (status: string, fields: Partial<Outcome> & { error?: WireError }): string => {
      const usage = { ...fields.usage, latency_ms: Math.round(performance.now() - startedAt) };
      return JSON.stringify({ status, task_id: assignment.taskId, ...trace, ...fields, usage });
    };
    try {
      return { body: envelope('success', await this.#worker.perform(assignment, signal)) };
    } catch (thrown) {
      const error = wireErrorOf(thrown);
      if (!signal.aborted) this.#log.warn(`Task ${assignment.taskId} failed: ${error.message}`);
      // A stock queen reads the reason, and tries another bee, only when the status is not 2xx.
      return { status: error.retryable ? 503 : 422, body: envelope('failure', { error }) };
    }
  }
}

function assignmentIn(message: Metadata): Assignment {
  const { task, context } = taskEnvelopeSchema.parse(message);
  const seconds = task.constraints?.timeout;
  return {
    taskId: task.task_id || randomUUID(),
    capability: task.capability || task.name || task.description || '',
    input: task.input,
    sharedState: context?.shared_state ?? {},
    priority: context?.priority ?? 'normal',
    timeoutMs: seconds ? seconds * 1000 : undefined,
  };
}
