import { v7 as timeOrderedUuid } from 'uuid';
import { codeOf } from '../base/errors.ts';
import { KeyedLock } from '../base/keyed-lock.ts';
import { Listeners } from '../base/listeners.ts';
import type { AttemptPlan } from './attempt.ts';
import { earlierMessages } from './earlier.ts';
import { TaskError, agentStopped, taskCanceled, taskNotFound } from './errors.ts';
import { LiveTask } from './live-task.ts';
import { LocalScheduler } from './local-scheduler.ts';
import type { Runner } from './runner.ts';
import type { Load, Scheduler, TaskLimits, Workload } from './scheduler.ts';
import type { ContextSummary, Page, Scope, TaskFilter, TaskStore } from './store.ts';
import { isFinal, isSettled, referenceOf } from './task.ts';
import type { Message, Metadata, Task, TaskChange, TaskEvent, TaskIdentity } from './task.ts';
import { blankTask, transition } from './transition.ts';

export type { TaskLimits };

const RACES_LOST_AT_MOST = 3;
const TASKS_PER_READ = 1000;

export interface EngineOptions {
  agentId: string;
  store: TaskStore;
  runner: Runner;
  limits: () => TaskLimits;
  /** Added to a task's metadata when it starts. */
  stamp?: () => Metadata | undefined;
  /** Signs a result before it is committed. */
  seal?: AttemptPlan['seal'];
  /** For a store that several hosts share. Without one, every task runs in this process. */
  scheduler?: (workload: Workload) => Scheduler;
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
   * What it defers to `undo` runs if the message is not stored after all.
   */
  admit?: (task: Task, undo: AsyncDisposableStack) => Promise<Metadata | undefined>;
}

/** One agent's tasks: the only way to start, follow or change them. */
export class TaskEngine {
  /** Hears every event, after its commit. */
  readonly events = new Listeners<[Task, TaskEvent]>();
  readonly #options: EngineOptions;
  readonly #store: TaskStore;
  readonly #scheduler: Scheduler;
  readonly #messageLock = new KeyedLock();
  readonly #taskLock = new KeyedLock();
  /** A start reads the queued tasks, so a change to one must come wholly before it or after it. */
  readonly #backlogLock = new KeyedLock();
  #started = false;

  constructor(options: EngineOptions) {
    const { agentId, store, limits, scheduler = (workload) => new LocalScheduler(workload) } = options;
    this.#options = options;
    this.#store = store;
    this.#scheduler = scheduler({
      agentId,
      store,
      limits,
      open: (task) => this.#open(task),
      plan: (task) => this.#plan(task),
    });
  }

  get load(): Load {
    return this.#scheduler.load;
  }

  /** Settles the tasks that a crash left working. */
  recover(): Promise<void> {
    return this.#scheduler.recover();
  }

  /** Accepts messages from now on, and runs what is queued. */
  start(): Promise<void> {
    return this.#backlogLock.run('', async () => {
      await this.#scheduler.start();
      this.#started = true;
    });
  }

  /** Interrupts the working tasks. Queued ones stay stored, and run at the next start. */
  stop(): Promise<void> {
    this.#started = false;
    return this.#scheduler.stop();
  }

  /** Resolves once the message is committed. A repeated `messageId` returns its task and runs nothing. */
  submit(submission: Submission): Promise<Task> {
    const reference = referenceOf(submission.callerId, submission.message.messageId);
    return this.#messageLock.run(reference, () => againWhenOvertaken(() => this.#submit(submission)));
  }

  async get(callerId: string, id: string): Promise<Task> {
    const task = await this.#store.find(this.#scope(callerId), id);
    if (!task) throw taskNotFound(id);
    return task;
  }

  list(callerId: string, filter: TaskFilter, page: Page): Promise<Task[]> {
    return this.#store.list(this.#scope(callerId), filter, page);
  }

  /** Every task that matches, a page at a time. */
  async *pages(callerId: string, filter: TaskFilter): AsyncGenerator<Task[]> {
    for (let after: Task | undefined; ;) {
      const page = await this.list(callerId, filter, { after, limit: TASKS_PER_READ });
      after = page.at(-1);
      if (!after) return;
      yield page;
    }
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
    const unfinished: string[][] = [];
    // All are found first, as each cancel lets a queued task start and so move ahead of the pages still to come.
    for await (const page of this.pages(callerId, { contextId, states }))
      unfinished.push(page.map(({ id }) => id));
    // One that finishes meanwhile refuses the cancel, and is deleted all the same.
    for (const ids of unfinished) await Promise.allSettled(ids.map((id) => this.cancel(callerId, id)));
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
  settled(task: TaskIdentity, signal?: AbortSignal): Promise<Task> {
    return this.#scheduler.settled(task, signal);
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
      for (const event of await this.#scheduler.eventsAfter(task, cursor, signal)) {
        cursor = event.sequence;
        if (cursor > snapshot.sequence) task = transition(task, event) ?? task;
        else if (event.type !== 'updated' || event.attempt !== snapshot.attempt) continue;
        yield { task, event };
        if (isSettled(task.state)) return;
      }
    }
  }

  async #submit(submission: Submission): Promise<Task> {
    const { callerId, message, taskId } = submission;
    const first = await this.#store.findByMessage(this.#scope(callerId), message.messageId);
    if (first) return first;
    for (const id of new Set(message.referenceTaskIds)) await this.get(callerId, id);
    if (taskId === undefined)
      return this.#accept(await this.#blank(submission, timeOrderedUuid()), submission);
    return this.#withTask(callerId, taskId, async (live) => {
      if (!live && submission.mustExist) throw taskNotFound(taskId);
      if (live) refuseContinuation(live.latest, submission);
      return this.#accept(live ?? (await this.#blank(submission, taskId)), submission);
    });
  }

  async #accept(live: LiveTask, submission: Submission): Promise<Task> {
    const { message, priority, timeoutMs } = submission;
    const place = await this.#scheduler.reserve(message);
    let task: Task | undefined;
    try {
      await using undo = new AsyncDisposableStack();
      const admitted = submission.admit && (await submission.admit(live.latest, undo));
      const metadata = admitted ? { ...submission.metadata, ...admitted } : submission.metadata;
      const commit = live.record({ type: 'submitted', message, metadata, priority, timeoutMs });
      if (!commit) throw agentStopped();
      place.fill(live);
      task = await commit;
      undo.move();
      return task;
    } finally {
      place.finish(task !== undefined);
    }
  }

  #change(callerId: string, id: string, change: TaskChange): Promise<Task> {
    return againWhenOvertaken(() =>
      this.#withTask(callerId, id, async (live) => {
        if (!live) throw taskNotFound(id);
        const commit = live.record(change);
        if (!commit) throw live.abandoned ?? finished(live.latest);
        if (change.type === 'canceled') this.#scheduler.abort(live.latest, taskCanceled());
        return commit;
      }),
    );
  }

  /** The lock keeps two requests from each loading the same stored task and changing their own copy. */
  #withTask(callerId: string, id: string, work: (live?: LiveTask) => Promise<Task>): Promise<Task> {
    const change = async (): Promise<Task> => {
      const live = this.#scheduler.liveOf({ callerId, id });
      const stored = live ? undefined : await this.#store.find(this.#scope(callerId), id);
      return work(live ?? this.#scheduler.liveOf({ callerId, id }) ?? (stored && this.#open(stored)));
    };
    return this.#taskLock.run(referenceOf(callerId, id), () =>
      this.#started ? change() : this.#backlogLock.run('', change),
    );
  }

  async #blank({ callerId, contextId = timeOrderedUuid() }: Submission, id: string): Promise<LiveTask> {
    const { agentId } = this.#options;
    const key = await this.#store.nextKey();
    return this.#open(blankTask({ key, agentId, callerId, id, contextId }, Date.now()));
  }

  #open(stored: Task): LiveTask {
    const live: LiveTask = new LiveTask(stored, this.#store, (task, event) => {
      if (task === live.latest && isSettled(task.state)) this.#scheduler.onSettled?.(task);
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

  #scope(callerId: string): Scope {
    return { agentId: this.#options.agentId, callerId };
  }
}

/** The locks above hold within one host. Between hosts the store picks a winner, and the loser looks again. */
async function againWhenOvertaken(work: () => Promise<Task>): Promise<Task> {
  for (let lost = 0; ; lost += 1) {
    try {
      return await work();
    } catch (error) {
      if (codeOf(error) !== 'task-overtaken' || lost === RACES_LOST_AT_MOST) throw error;
    }
  }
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
