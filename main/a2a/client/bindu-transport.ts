import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import type { Part } from '../../tasks/task.ts';
import { toCamelCase } from '../dialects/spelling.ts';
import type { WireEvent } from '../wire.ts';
import type { Line } from './line.ts';
import type { AgentProfile } from './profile.ts';
import { hasSettled, readReply } from './replies.ts';
import type { Transport } from './transport.ts';

const envelopeSchema = z
  .object({
    result: z.unknown().optional(),
    error: z.object({ message: z.string(), data: z.unknown().optional() }).optional(),
  })
  .catch({});

/** Bindu leaves a question or a failure's reason in the history alone. */
function withStatusMessage(reply: WireEvent): WireEvent {
  if (reply.kind !== 'task' || !hasSettled(reply) || reply.status.state === 'completed') return reply;
  const last = reply.history?.at(-1);
  return last?.role === 'agent' ? { ...reply, status: { message: last, ...reply.status } } : reply;
}

/** A Bindu core hands its agent text alone, so files and data are read here. */
async function asText(parts: Part[], signal?: AbortSignal): Promise<Part[]> {
  if (parts.every((part) => part.kind === 'text')) return parts;
  const { messageText } = await import('../../documents/message-text.ts');
  return [{ kind: 'text', text: await messageText(parts, signal) }];
}

/** A Bindu core is polled: its streams carry no chunks, and a signed one breaks off. */
export function binduTransport({ endpoint }: AgentProfile, line: Line): Transport {
  async function call(method: string, params: unknown, signal?: AbortSignal): Promise<WireEvent> {
    const body = JSON.stringify({ jsonrpc: '2.0', id: randomUUID(), method, params });
    const response = await line.fetch(endpoint, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
      signal,
    });
    const { result, error } = envelopeSchema.parse(await response.json().catch(() => undefined));
    if (result !== undefined) return withStatusMessage(readReply(toCamelCase(result)));
    const detail = typeof error?.data === 'string' ? ` (${error.data})` : '';
    throw new SkepError(
      'agent-error',
      `The agent answered HTTP ${response.status}: ${error?.message ?? 'no result'}${detail}.`,
    );
  }

  return {
    async send({ taskId = randomUUID(), contextId = randomUUID(), ...message }, signal) {
      const parts = await asText(message.parts, signal);
      const configuration = { acceptedOutputModes: ['text/plain', 'application/json'] };
      return call(
        'message/send',
        { message: { ...message, parts, taskId, contextId }, configuration },
        signal,
      );
    },
    get: (taskId, signal) => call('tasks/get', { taskId }, signal),
    cancel: (taskId) => call('tasks/cancel', { taskId }),
  };
}
