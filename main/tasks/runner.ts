import type { Message, Metadata, Part, PausedState, RunUpdate } from './task.ts';

export interface RunInput {
  taskId: string;
  contextId: string;
  callerId: string;
  /** This task's exchange so far. The last message is the caller's. */
  messages: Message[];
  metadata: Metadata;
  /** The exchanges of the tasks that this one references or follows in its context, oldest first. */
  earlier: () => Promise<Message[]>;
}

export interface RunContext {
  /** Fires on cancel, at the deadline and when the agent stops. */
  signal: AbortSignal;
  emit: (update: RunUpdate) => void;
}

export type RunResult =
  | { state: 'completed'; parts: Part[]; metadata?: Metadata }
  | { state: PausedState | 'rejected'; prompt: string };

/** Does a task's work. It neither queues nor stores, and it fails a task by throwing. */
export interface Runner {
  run(input: RunInput, context: RunContext): Promise<RunResult>;
}
