import { isFinal, isSettled } from './task.ts';
import type { Message, Metadata, Task, TaskEvent, TaskIdentity, TaskState } from './task.ts';

/** A task before its first event. Like a paused one, it accepts a message. */
export function blankTask({ key, agentId, callerId, id, contextId }: TaskIdentity, now: number): Task {
  return {
    key,
    agentId,
    callerId,
    id,
    contextId,
    state: 'input-required',
    statusMessage: undefined,
    history: [],
    artifacts: [],
    metadata: {},
    priority: 0,
    timeoutMs: undefined,
    attempt: 0,
    retries: 0,
    sequence: 0,
    createdAt: now,
    updatedAt: now,
  };
}

/** The task after `event`, or `undefined` when the event cannot happen to it. */
export function transition(task: Task, event: TaskEvent): Task | undefined {
  const changes = changesOf(task, event);
  return changes && { ...task, ...changes, sequence: event.sequence, updatedAt: event.at };
}

export function replay(task: Task, events: TaskEvent[]): Task {
  return events.reduce((current, event) => transition(current, event) ?? current, task);
}

function changesOf(task: Task, event: TaskEvent): Partial<Task> | undefined {
  switch (event.type) {
    case 'submitted':
      if (!isSettled(task.state) || isFinal(task.state)) return undefined;
      return {
        state: 'submitted',
        statusMessage: undefined,
        history: [...task.history, event.message],
        metadata: merge(task, event.metadata),
        priority: event.priority ?? task.priority,
        timeoutMs: event.timeoutMs ?? task.timeoutMs,
        retries: 0,
      };
    case 'started':
      if (task.state !== 'submitted' || event.attempt !== task.attempt + 1) return undefined;
      return { state: 'working', attempt: event.attempt, metadata: merge(task, event.metadata) };
    case 'canceled':
      return isFinal(task.state) ? undefined : { state: 'canceled', statusMessage: undefined };
    case 'noted':
      return { metadata: merge(task, event.metadata) };
  }

  // The rest come from a run, and only the present attempt is heard: a late result changes nothing.
  if (task.state !== 'working' || event.attempt !== task.attempt) return undefined;
  switch (event.type) {
    case 'updated':
      return {};
    case 'completed':
      return { state: 'completed', artifacts: [...task.artifacts, event.artifact] };
    case 'paused':
      return answer(task, event.state, event.message);
    case 'rejected':
    case 'failed':
      return answer(task, event.type, event.message);
    case 'requeued':
      return { state: 'submitted', retries: task.retries + 1 };
  }
}

function answer(task: Task, state: TaskState, message: Message): Partial<Task> {
  return { state, statusMessage: message, history: [...task.history, message] };
}

function merge(task: Task, metadata: Metadata | undefined): Metadata {
  return metadata ? { ...task.metadata, ...metadata } : task.metadata;
}
