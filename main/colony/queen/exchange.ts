import { addAbortListener } from 'node:events';
import { codeOf, messageOf } from '../../base/errors.ts';
import type { Metadata } from '../../tasks/task.ts';
import { BeeError, ConnectionError, TimeoutError } from '../errors.ts';
import { post } from '../http.ts';
import { resultEnvelopeSchema, type Assignment, type Outcome } from '../wire.ts';
import type { Member } from './member.ts';

/** How long a bee that was told to stop may keep its place before the queen hangs up. */
const STOP_GRACE_MS = 30_000;
const CANCEL_MS = 2000;
const REASON_CHARS = 2000;

/** The bee is unwell, as opposed to the task having failed on it. */
export class Unreachable extends ConnectionError {}

export type Order = Assignment & { timeoutMs: number; conversationId: string; parentTaskId: string };

function envelopeOf(order: Order, { record }: Member): Metadata {
  const { taskId, capability, input, timeoutMs, conversationId, parentTaskId, sharedState, priority } = order;
  return {
    type: 'task_assign',
    request_id: taskId,
    agent_id: record.id,
    task: {
      task_id: taskId,
      name: capability,
      description: capability,
      capability,
      input,
      constraints: { timeout: timeoutMs / 1000 },
    },
    context: {
      conversation_id: conversationId,
      parent_task_id: parentTaskId,
      shared_state: sharedState,
      priority,
    },
  };
}

/** A stock bee reports a failure under HTTP 200, and ours under 422 or 503, so the status settles little. */
function outcomeOf(httpStatus: number, body: Metadata | undefined): Outcome {
  const envelope = resultEnvelopeSchema.safeParse(body).data;
  if (httpStatus === 401) throw new Unreachable("It refused the queen's credentials. Check its clock.");
  if (!envelope || (httpStatus >= 300 && !envelope.error) || httpStatus === 404)
    throw new Unreachable(`It answered with HTTP ${httpStatus} and no result.`);
  const { status, error, summary, usage, shared_state } = envelope;
  if (httpStatus >= 300 || status === 'failure') {
    const { message = summary ?? 'It gave no reason.', code, retryable } = error ?? {};
    throw new BeeError(message.slice(0, REASON_CHARS).toWellFormed(), code, retryable);
  }
  if (status === undefined || status === 'success')
    return { output: envelope.output ?? body?.result ?? null, summary, usage, shared_state };
  // A stock bee takes any result that has a `status` for the envelope, and mixes its own fields in.
  const { task_id, contract_version, request_id, session_id, agent_id, usage: _, ...result } = envelope;
  return { output: result, usage };
}

/** One task on one bee. */
export class Exchange {
  /** Rejects at the deadline or on the signal, without waiting for the bee. */
  readonly outcome: Promise<Outcome>;
  /** Resolves when the bee's place is free again. */
  readonly ended: Promise<unknown>;
  /** Resolves once any cancel has been delivered. */
  cancelSent: Promise<unknown> = Promise.resolve();
  readonly hangUp: AbortController;

  constructor(member: Member, order: Order, hangUp: AbortController, signal: AbortSignal) {
    const { endpoint } = member.record;
    const auth = member.credentials;
    const { promise, resolve, reject } = Promise.withResolvers<Outcome>();
    let timer: NodeJS.Timeout;
    const stop = (error: unknown, reason: string): void => {
      reject(error);
      listening[Symbol.dispose]();
      clearTimeout(timer);
      timer = setTimeout(() => hangUp.abort(), STOP_GRACE_MS);
      const cancel = { task_id: order.taskId, reason };
      // If this is lost, hanging up says the same.
      this.cancelSent = post(endpoint, '/bee/cancel', cancel, {
        auth,
        signal: AbortSignal.timeout(CANCEL_MS),
      }).catch(() => hangUp.abort());
    };
    const listening = addAbortListener(signal, () => stop(signal.reason, 'cancelled'));
    timer = setTimeout(() => {
      const message = `The task passed its time limit of ${order.timeoutMs / 1000} s.`;
      stop(new TimeoutError(message), 'timeout');
    }, order.timeoutMs);

    this.hangUp = hangUp;
    this.outcome = promise;
    this.ended = post(endpoint, '/bee/task', envelopeOf(order, member), { auth, signal: hangUp.signal })
      .catch((error: unknown) => {
        throw codeOf(error) === 'too-large'
          ? error
          : new Unreachable(messageOf(hangUp.signal.reason ?? error));
      })
      .then(({ status, body }) => resolve(outcomeOf(status, body)))
      .catch(reject)
      .finally(() => {
        listening[Symbol.dispose]();
        clearTimeout(timer);
      });
  }
}
