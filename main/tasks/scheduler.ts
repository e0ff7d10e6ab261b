import { Interruption, type AttemptPlan } from './attempt.ts';
import { TaskError } from './errors.ts';
import type { LiveTask } from './live-task.ts';
import type { TaskStore } from './store.ts';
import type { Message, Task, TaskEvent, TaskIdentity } from './task.ts';

export interface TaskLimits {
  concurrency: number;
  queued: number;
  /** Where queued tasks stay in memory, their size is limited as well as their number. */
  queuedBytes: number;
  timeoutMs: number;
  /** Further attempts after an interruption, or after an error whose `retryable` is true. */
  retries: number;
}

export interface Load {
  working: number;
  queued: number;
}

/** What an engine lends its scheduler. */
export interface Workload {
  agentId: string;
  store: TaskStore;
  limits: () => TaskLimits;
  open: (task: Task) => LiveTask;
  plan: (task: Task) => AttemptPlan;
}

/** A place in the queue, held while a message is admitted and committed. */
export interface Place {
  /** Runs the task in its turn. Its `submitted` event is on its way to the store. */
  fill(live: LiveTask): void;
  /** That event was committed, or else never will be. */
  finish(committed: boolean): void;
}

/** Decides where and when one agent's tasks run: by priority, then in arrival order, within its limits. */
export interface Scheduler {
  readonly load: Load;
  /** Sees to it that tasks which a crash left working are settled. */
  recover(): Promise<void>;
  start(): Promise<void>;
  /** Interrupts what this process runs, and fails whoever still waits. */
  stop(): Promise<void>;
  /** Throws when the agent is stopped or its queue is full. */
  reserve(message: Message): Place | Promise<Place>;
  /** The task's writer, where every change has to go through one. */
  liveOf(task: Pick<Task, 'callerId' | 'id'>): LiveTask | undefined;
  /** Hears of a commit that left the task settled. */
  onSettled?(task: Task): void;
  /** Aborts the task's runner, if this process has it. */
  abort(task: Task, reason: Error): void;
  settled(task: TaskIdentity, signal?: AbortSignal): Promise<Task>;
  /** The next few events after `sequence`, as soon as there is one. */
  eventsAfter(task: TaskIdentity, sequence: number, signal?: AbortSignal): Promise<TaskEvent[]>;
}

export const EVENTS_PER_READ = 64;

export function hostEnded(): Interruption {
  return new Interruption('The task was interrupted: its host ended while it ran. Send it again.');
}

export function stoppedMidway(): Interruption {
  return new Interruption('The task was interrupted: its agent was stopped. Send it again.');
}

export function queueFull(limit: string): TaskError {
  return new TaskError('queue-full', `The agent's queue is full (${limit}). Try again later.`);
}
