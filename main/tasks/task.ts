export type Metadata = Record<string, unknown>;

interface TextPart {
  kind: 'text';
  text: string;
  metadata?: Metadata;
}

export interface FilePart {
  kind: 'file';
  /** `bytes` is base64. */
  file: { name?: string; mimeType?: string } & ({ bytes: string } | { uri: string });
  metadata?: Metadata;
}

interface DataPart {
  kind: 'data';
  data: Metadata;
  metadata?: Metadata;
}

export type Part = TextPart | FilePart | DataPart;

export interface Message {
  messageId: string;
  role: 'user' | 'agent';
  parts: Part[];
  referenceTaskIds?: string[];
  extensions?: string[];
  metadata?: Metadata;
}

export interface Artifact {
  artifactId: string;
  name: string;
  parts: Part[];
  metadata?: Metadata;
}

export const PAUSED_STATES = ['input-required', 'auth-required'] as const;
export const FINAL_STATES = ['completed', 'failed', 'canceled', 'rejected'] as const;
export const TASK_STATES = ['submitted', 'working', ...PAUSED_STATES, ...FINAL_STATES] as const;
export type PausedState = (typeof PAUSED_STATES)[number];
export type TaskState = (typeof TASK_STATES)[number];

/** What never changes about a task. Callers choose ids, so an id is unique only per agent and caller. */
export interface TaskIdentity {
  /** Unique across agents and callers, and rising with time. It never goes on the A2A wire. */
  key: number;
  agentId: string;
  callerId: string;
  id: string;
  contextId: string;
}

/** A task is its events, folded by `transition`. Times are epoch milliseconds. */
export interface Task extends TaskIdentity {
  state: TaskState;
  /** The agent's question or the reason for a failure. It is also the last message of `history`. */
  statusMessage?: Message;
  history: Message[];
  artifacts: Artifact[];
  metadata: Metadata;
  priority: number;
  timeoutMs?: number;
  /** How many times a runner has started on this task. */
  attempt: number;
  /** How many times the present turn has been put back in the queue. */
  retries: number;
  /** The number of the last event. */
  sequence: number;
  createdAt: number;
  updatedAt: number;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Millionths of a US dollar, where the price is known. */
  costMicroUsd?: number;
}

/** What a runner reports while it works. */
export type RunUpdate =
  /** The next piece of the result's text. */
  | { type: 'text'; text: string }
  /** A finished piece of a structured result, such as one quiz question. */
  | { type: 'data'; data: Metadata }
  | { type: 'progress'; text: string }
  /** A finished model or tool call, for the task's timeline. */
  | {
      type: 'step';
      kind: 'model' | 'tool';
      name: string;
      durationMs: number;
      usage?: Usage;
      error?: string;
    };

/** Why a task failed. `code` is `timeout`, `interrupted`, or the `code` of what the runner threw. */
interface Failure {
  message: Message;
  code?: string;
}

/** Stored as they stand here, so a change of shape needs a migration. */
export type TaskChange =
  | { type: 'submitted'; message: Message; metadata?: Metadata; priority?: number; timeoutMs?: number }
  | { type: 'started'; attempt: number; metadata?: Metadata }
  | { type: 'updated'; attempt: number; update: RunUpdate }
  | { type: 'paused'; attempt: number; state: PausedState; message: Message }
  | { type: 'completed'; attempt: number; artifact: Artifact }
  | { type: 'rejected'; attempt: number; message: Message }
  | ({ type: 'failed'; attempt: number } & Failure)
  | { type: 'requeued'; attempt: number; reason: string }
  | { type: 'canceled' }
  | { type: 'noted'; metadata: Metadata };

export type TaskEvent = TaskChange & { sequence: number; at: number };

export function isFinal(state: TaskState): boolean {
  return (FINAL_STATES as readonly TaskState[]).includes(state);
}

/** Finished, or waiting for its caller: nothing more happens without another request. */
export function isSettled(state: TaskState): boolean {
  return state !== 'submitted' && state !== 'working';
}

/** One string for an id together with the caller that chose it. */
export function referenceOf(callerId: string, id: string): string {
  return `${callerId.length}:${callerId}${id}`;
}

export function textOf(parts: Part[]): string {
  return parts.flatMap((part) => (part.kind === 'text' ? [part.text] : [])).join('\n');
}
