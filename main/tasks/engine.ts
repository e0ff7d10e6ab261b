import { v7 as timeOrderedUuid } from 'uuid';
import { SkepError } from '../base/errors.ts';
import { KeyedLock } from '../base/keyed-lock.ts';
import { Listeners } from '../base/listeners.ts';
import { Interruption, failureOf, type AttemptPlan } from './attempt.ts';
import { earlierMessages } from './earlier.ts';
import { TaskError, agentStopped, taskNotFound } from './errors.ts';
import { LiveTask } from './live-task.ts';
import type { Runner } from './runner.ts';
import { Scheduler, type QueueLimits } from './scheduler.ts';
import type { ContextSummary, Page, Scope, TaskFilter, TaskStore } from './store.ts';
import { isFinal, isSettled } from './task.ts';
import type { Message, Metadata, Task, TaskChange, TaskEvent, TaskIdentity } from './task.ts';
import { blankTask, transition } from './transition.ts';

const EVENTS_PER_READ = 64;

export interface TaskLimits extends QueueLimits {
  timeoutMs: number;
  /** Further attempts after an interruption, or after an error whose `retryable` is true. */
  retries: number;
}

export interface EngineOptions {
  agentId: string;
  store: TaskStore;
  runner: Runner;
  limits: () => TaskLimits;
  /** Added to a task's metadata when it starts. */
  stamp?: () => Metadata | undefined;
  /** Signs a result before it is committed. */
  seal?: AttemptPlan['seal'];
}

export interface Submission {
  callerId: string;
  message: Message;
  /** Continues that task. Where there is none, it names the new one, unless `mustExist`. */
  taskId?: string;
  mustExist?: boolean;
  contextId?: string;
  metadata?: Metadata;
  /** Higher runs sooner. */
  priority?: number;
  timeoutMs?: number;
  /**
   * Called once the message is known to be new and a place is held for it, before anything is stored.
   * It refuses by throwing; what it returns joins the task's metadata. A new task's `sequence` is 0.
   */
  admit?: (task: Task) => Promise<Metadata | undefined>;
}

/** One agent's tasks: the only way to start, follow or change them. */
export class TaskEngine {
  /** Hears every event, after its commit. */
  readonly events = new Listeners<[Task, TaskEvent]>();
  readonly #options: EngineOptions;
  readonly #store: TaskStore;
  readonly #live = new Map<string, { live: LiveTask; release: () => void }>();
  readonly #messageLock = new KeyedLock();
  readonly #taskLock = new KeyedLock();
  readonly #scheduler = new Scheduler((task) => this.#plan(task));
  #running = false;

  constructor(options: EngineOptions) {
    this.#options = options;
    this.#store = options.store;
  }

  get load(): { working: number; queued: number } {
    return { working: this.#scheduler.working, queued: this.#scheduler.queued };
  }

  /** Settles the tasks that a crash left working. */
  async recover(): Promise<void> {
    const crash = new Interruption('The task was interrupted: its host ended while it ran. Send it again.');
    const { retries } = this.#options.limits();
    const tasks = await this.#store.unsettled(this.#options.agentId);
    await Promise.all(
      tasks.flatMap((task) => this.#open(task).record(failureOf(task, crash, retries)) ?? []),
    );
  }

  /** Accepts messages from now on, and runs what is queued. */
  async start(): Promise<void> {
    if (this.#running) return;
    for (const task of await this.#store.unsettled(this.#options.agentId)) {
      const release = this.#scheduler.reserve(task.history.flatMap((message) => message.parts));
      this.#schedule(this.#open(task), release);
    }
    this.#running = true;
  }

  /** Interrupts the working tasks. Queued ones stay stored, and run at the next start. */
  async stop(): Promise<void> {
    this.#running = false;
    await this.#scheduler.halt(
      new Interruption('The task was interrupted: its agent was stopped. Send it again.'),
    );
    for (const [reference, { live, release }] of this.#live) {
      while (live.committed !== live.latest && !live.abandoned) await live.changed.next();
      this.#live.delete(reference);
      release();
      live.abandon(agentStopped());
    }
  }

  /** Resolves once the message is committed. A repeated `messageId` returns its task and runs nothing. */
  submit(submission: Submission): Promise<Task> {
    const { callerId, message, taskId } = submission;
    const scope = this.#scope(callerId);
    return this.#messageLock.run(referenceOf(callerId, message.messageId), async () => {
      const first = await this.#store.findByMessage(scope, message.messageId);
      if (first) return first;
      for (const id of new Set(message.referenceTaskIds)) await this.get(callerId, id);
      if (taskId === undefined) return this.#accept(this.#blank(submission, timeOrderedUuid()), submission);
      return this.#withTask(callerId, taskId, (live) => {
        if (!live && submission.mustExist) throw taskNotFound(taskId);
        if (live) refuseContinuation(live.latest, submission);
        return this.#accept(live ?? this.#blank(submission, taskId), submission);
      });
    });
  }

  async get(callerId: string, id: string): Promise<Task> {
    const task = await this.#store.find(this.#scope(callerId), id);
    if (!task) throw taskNotFound(id);
    return task;
  }

  list(callerId: string, filter: TaskFilter, page: Page): Promise<Task[]> {
    return this.#store.list(this.#scope(callerId), filter, page);
  }

  count(callerId: string, filter: TaskFilter): Promise<number> {
    return this.#store.count(this.#scope(callerId), filter);
  }

  contexts(callerId: string, limit: number): Promise<ContextSummary[]> {
    return this.#store.contexts(this.#scope(callerId), limit);
  }

  /** Cancels the context's unfinished tasks, deletes all of them and returns their number. */
  async clearContext(callerId: string, contextId: string): Promise<number> {
    const states: Task['state'][] = ['submitted', 'working', 'input-required', 'auth-required'];
    const unfinished = await this.list(callerId, { contextId, states }, { limit: Number.MAX_SAFE_INTEGER });
    // One that finishes meanwhile refuses the cancel, and is deleted all the same.
    await Promise.allSettled(unfinished.map((task) => this.cancel(callerId, task.id)));
    const deleted = await this.#store.deleteFinished(this.#scope(callerId), contextId);
    if (deleted > 0) return deleted;
    throw new TaskError(
      'context-not-found',
      `There is no context ${contextId} for this caller. Check the id.`,
    );
  }

  cancel(callerId: string, id: string): Promise<Task> {
    return this.#change(callerId, id, { type: 'canceled' });
  }

  /** Merges `metadata` into the task's, in any state. */
  note(callerId: string, id: string, metadata: Metadata): Promise<Task> {
    return this.#change(callerId, id, { type: 'noted', metadata });
  }

  /** Resolves once the task is finished or waits for its caller. */
  async settled(task: TaskIdentity, signal?: AbortSignal): Promise<Task> {
    const live = this.#liveOf(task);
    if (!live) {
      const stored = await this.get(task.callerId, task.id);
      if (isSettled(stored.state)) return stored;
      if (!this.#running) throw agentStopped();
      return this.settled(task, signal);
    }
    while (!isSettled(live.committed.state) || live.committed !== live.latest) {
      if (live.abandoned) throw live.abandoned;
      await live.changed.next(signal);
    }
    return live.committed;
  }

  /**
   * The events after `snapshot`, until the task settles. They are read from the store, so a slow reader
   * costs no memory. `catchUp` starts with what the present attempt has already reported.
   */
  async *watch(
    snapshot: Task,
    { signal, catchUp = false }: { signal?: AbortSignal; catchUp?: boolean } = {},
  ): AsyncGenerator<{ task: Task; event: TaskEvent }> {
    let task = snapshot;
    let cursor = catchUp && snapshot.state === 'working' ? 0 : snapshot.sequence;
    while (!isSettled(task.state)) {
      const live = this.#liveOf(task);
      while (live && live.committed.sequence <= cursor) {
        if (live.abandoned) throw live.abandoned;
        await live.changed.next(signal);
      }
      const events = await this.#store.eventsAfter(task.key, cursor, EVENTS_PER_READ);
      if (events.length === 0) throw this.#running ? taskNotFound(task.id) : agentStopped();
      for (const event of events) {
        cursor = event.sequence;
        if (cursor > snapshot.sequence) task = transition(task, event) ?? task;
        else if (event.type !== 'updated' || event.attempt !== snapshot.attempt) continue;
        yield { task, event };
        if (isSettled(task.state)) return;
      }
    }
  }

  async #accept(live: LiveTask, submission: Submission): Promise<Task> {
    const { message, priority, timeoutMs } = submission;
    if (!this.#running) throw agentStopped();
    this.#scheduler.refuseWhenFull(message.parts, this.#options.limits());
    const release = this.#scheduler.reserve(message.parts);
    try {
      const admitted = submission.admit && (await submission.admit(live.latest));
      const metadata = admitted ? { ...submission.metadata, ...admitted } : submission.metadata;
      const commit = live.record({ type: 'submitted', message, metadata, priority, timeoutMs });
      if (!commit) throw agentStopped();
      // Admission may have been paid for, so a task that a stop overtook is kept for the next start.
      if (this.#running) this.#schedule(live, release);
      else release();
      return await commit;
    } catch (error) {
      release();
      this.#live.delete(referenceOf(live.latest.callerId, live.latest.id));
      throw error;
    }
  }

  #schedule(live: LiveTask, release: () => void): void {
    this.#live.set(referenceOf(live.latest.callerId, live.latest.id), { live, release });
    this.#scheduler.setConcurrency(this.#options.limits().concurrency);
    this.#scheduler.enqueue(live, release);
  }

  #change(callerId: string, id: string, change: TaskChange): Promise<Task> {
    return this.#withTask(callerId, id, async (live) => {
      if (!live) throw taskNotFound(id);
      const commit = live.record(change);
      if (!commit) throw live.abandoned ?? finished(live.latest);
      if (change.type === 'canceled')
        this.#scheduler.abort(live, new SkepError('canceled', 'The task was cancelled.'));
      return commit;
    });
  }

  /** The lock keeps two requests from each loading the same stored task and changing their own copy. */
  #withTask(callerId: string, id: string, work: (live?: LiveTask) => Promise<Task>): Promise<Task> {
    return this.#taskLock.run(referenceOf(callerId, id), async () => {
      const live = this.#liveOf({ callerId, id });
      const stored = live ? undefined : await this.#store.find(this.#scope(callerId), id);
      return work(live ?? this.#liveOf({ callerId, id }) ?? (stored && this.#open(stored)));
    });
  }

  #blank({ callerId, contextId = timeOrderedUuid() }: Submission, id: string): LiveTask {
    const { agentId } = this.#options;
    return this.#open(
      blankTask({ key: this.#store.nextKey(), agentId, callerId, id, contextId }, Date.now()),
    );
  }

  #open(stored: Task): LiveTask {
    const live: LiveTask = new LiveTask(stored, this.#store, (task, event) => {
      if (task === live.latest && isSettled(task.state)) {
        const reference = referenceOf(task.callerId, task.id);
        this.#live.get(reference)?.release();
        this.#live.delete(reference);
      }
      this.events.notify(task, event);
    });
    return live;
  }

  #plan(task: Task): AttemptPlan {
    const { runner, seal, stamp, limits } = this.#options;
    const { timeoutMs, retries } = limits();
    return {
      runner,
      seal,
      retries,
      timeoutMs: task.timeoutMs ?? timeoutMs,
      metadata: stamp?.(),
      earlier: () => earlierMessages(this.#store, task),
    };
  }

  #liveOf({ callerId, id }: Pick<Task, 'callerId' | 'id'>): LiveTask | undefined {
    return this.#live.get(referenceOf(callerId, id))?.live;
  }

  #scope(callerId: string): Scope {
    return { agentId: this.#options.agentId, callerId };
  }
}

function referenceOf(callerId: string, id: string): string {
  return `${callerId.length}:${callerId}${id}`;
}

function finished({ id, state }: Task): TaskError {
  return new TaskError('task-finished', `Task ${id} is already ${state}. Start a new task instead.`);
}

function refuseContinuation(task: Task, { contextId }: Submission): void {
  if (isFinal(task.state)) throw finished(task);
  if (!isSettled(task.state)) {
    throw new TaskError('task-busy', `Task ${task.id} is still ${task.state}. Wait for it, or cancel it.`);
  }
  if (contextId !== undefined && contextId !== task.contextId) {
    throw new TaskError(
      'context-mismatch',
      `Task ${task.id} belongs to another context. Leave out contextId.`,
    );
  }
}
