import type { Task, TaskEvent, TaskState } from './task.ts';

/** Every lookup names the caller, so one caller's query cannot return another's task. */
export interface Scope {
  agentId: string;
  callerId: string;
}

export interface TaskFilter {
  ids?: string[];
  contextId?: string;
  states?: TaskState[];
  updatedSince?: number;
}

export interface Page {
  /** The last task of the page before. */
  after?: Pick<Task, 'updatedAt' | 'key'>;
  limit: number;
}

export interface ContextSummary {
  contextId: string;
  taskIds: string[];
}

export interface Committed {
  task: Task;
  event: TaskEvent;
}

/** What the engine needs of storage. Reads see committed events only. */
export interface TaskStore {
  nextKey(): number | Promise<number>;
  /**
   * Commits `event` together with the state that it led to, in the order of the calls.
   * When it rejects, every later event of that task is rejected too.
   *
   * A store that hosts share may find that the task has moved on. It then applies the change to the task as it
   * stands and resolves to what it committed, or rejects with `task-overtaken` when the change no longer fits.
   */
  append(task: Task, event: TaskEvent): Promise<Committed | void>;
  find(scope: Scope, id: string): Promise<Task | undefined>;
  findByMessage(scope: Scope, messageId: string): Promise<Task | undefined>;
  eventsAfter(key: number, sequence: number, limit: number): Promise<TaskEvent[]>;
  /** Queued and working tasks, oldest first. */
  unsettled(agentId: string): Promise<Task[]>;
  /** Most recently changed first. Large tasks end a page early, so only an empty one says that none is left. */
  list(scope: Scope, filter: TaskFilter, page: Page): Promise<Task[]>;
  /** False when no other task has this one's context id. */
  sharesContext(task: Task): Promise<boolean>;
  count(scope: Scope, filter: TaskFilter): Promise<number>;
  /** Most recently started first. */
  contexts(scope: Scope, limit: number): Promise<ContextSummary[]>;
  /** Deletes the context's finished tasks and returns their number. */
  deleteFinished(scope: Scope, contextId: string): Promise<number>;
}
