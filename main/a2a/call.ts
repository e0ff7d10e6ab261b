import type { IncomingMessage, ServerResponse } from 'node:http';
import { SkepError, codeOf } from '../base/errors.ts';
import type { Scope } from '../identity/caller.ts';
import type { Message, Metadata, Task } from '../tasks/task.ts';
import type { ClearedMessages } from './cleared-messages.ts';
import { inlineFiles } from './files.ts';
import { closeSignal } from './http.ts';
import type { Pusher, WebhookRequest } from './push/pusher.ts';
import type { ServedAgent } from './served-agent.ts';
import { streamTask, type StreamOptions } from './updates.ts';
import { toWireTask, type WireEvent, type WireTask } from './wire.ts';

export interface Sending {
  message: Message & { taskId?: string; contextId?: string };
  blocking: boolean;
  historyLength?: number;
  webhook?: WebhookRequest;
  /** Makes an unknown `taskId` name a new task, which starts with this metadata. */
  creating?: Metadata;
}

/** One admitted request. Whatever it does, it does as `callerId`. */
export interface Call {
  agent: ServedAgent;
  pusher: Pusher;
  cleared: ClearedMessages;
  callerId: string;
  baseUrl: string;
  request: IncomingMessage;
  response: ServerResponse;
}

/** A method of one dialect. A streaming one resolves to an async iterable, once it can no longer be refused. */
export interface Method {
  scope: Scope;
  /** A signed request for it works only once. */
  once?: boolean;
  run(call: Call, params: unknown): unknown;
}

export type Methods = Record<string, Method>;

export const reading = (run: Method['run']): Method => ({ scope: 'agent:read', run });
export const writing = (run: Method['run']): Method => ({ scope: 'agent:write', once: true, run });
/** A repeat is told by its `messageId`, and gets the first one's task. */
export const messaging = (run: Method['run']): Method => ({ scope: 'agent:write', run });

export function isStream(result: unknown): result is AsyncIterable<unknown> {
  return typeof result === 'object' && result !== null && Symbol.asyncIterator in result;
}

export async function* mapStream<From, To>(
  events: AsyncIterable<From>,
  map: (event: From) => To,
): AsyncGenerator<To> {
  for await (const event of events) yield map(event);
}

async function admit(
  call: Call,
  message: Message,
  task: Task,
  undo: AsyncDisposableStack,
): Promise<Metadata | undefined> {
  const { agent, request, response, callerId, baseUrl } = call;
  let metadata: Metadata | undefined;
  for (const plugin of agent.plugins) {
    const admission = await plugin.admit?.({ request, baseUrl, callerId, message, task, undo });
    if (admission?.metadata) metadata = { ...metadata, ...admission.metadata };
    for (const [name, value] of Object.entries(admission?.headers ?? {})) response.setHeader(name, value);
  }
  return metadata;
}

async function submit(call: Call, sending: Sending): Promise<Task> {
  const { agent, pusher, callerId } = call;
  const { webhook, creating } = sending;
  const { taskId, contextId, ...sent } = sending.message;
  call.cleared.refuseReplay(callerId, sent.messageId);
  if (webhook) await pusher.check(webhook);
  const message = { ...sent, parts: await inlineFiles(sent.parts, agent.settings) };
  let sequenceBefore: number | undefined;
  const task = await agent.engine.submit({
    callerId,
    message,
    taskId,
    contextId,
    mustExist: !creating,
    metadata: creating,
    admit(task, undo) {
      sequenceBefore = task.sequence;
      return admit(call, message, task, undo);
    },
  });
  if (webhook) await pusher.set(task, webhook, sequenceBefore);
  return task;
}

export async function send(call: Call, sending: Sending): Promise<WireTask> {
  const task = await submit(call, sending);
  return toWireTask(sending.blocking ? await call.agent.engine.settled(task) : task, sending.historyLength);
}

function checkStreaming({ settings }: ServedAgent): void {
  if (!settings.streaming)
    throw new SkepError('unsupported', 'This agent does not stream. Send, and then get the task.');
}

export async function sendStreaming(call: Call, sending: Sending): Promise<AsyncIterable<WireEvent>> {
  checkStreaming(call.agent);
  return subscribe(call, await submit(call, sending), { historyLength: sending.historyLength });
}

export function subscribe(
  { agent, response }: Call,
  task: Task,
  options: StreamOptions = {},
): AsyncIterable<WireEvent> {
  checkStreaming(agent);
  return streamTask(agent, task, closeSignal(response), options);
}

export function getTask({ agent, callerId }: Call, id: string): Promise<Task> {
  return agent.engine.get(callerId, id);
}

export async function cancel({ agent, callerId }: Call, id: string): Promise<WireTask> {
  try {
    return toWireTask(await agent.engine.cancel(callerId, id));
  } catch (error) {
    if (codeOf(error) !== 'task-finished') throw error;
    throw new SkepError(
      'task-not-cancelable',
      `Task ${id} has already ended, so there is nothing to cancel.`,
    );
  }
}
