import { Listeners } from '../base/listeners.ts';
import type { TaskStore } from './store.ts';
import type { Task, TaskChange, TaskEvent } from './task.ts';
import { transition } from './transition.ts';

export type Publish = (task: Task, event: TaskEvent) => void;

/** The one writer of a task while it is being changed. Nothing is published before it is committed. */
export class LiveTask {
  /** Includes changes that are still being committed. */
  latest: Task;
  committed: Task;
  /** Set once no further commit will come. */
  abandoned?: Error;
  readonly changed = new Listeners<[]>();
  readonly #store: TaskStore;
  readonly #publish: Publish;

  constructor(task: Task, store: TaskStore, publish: Publish) {
    this.latest = task;
    this.committed = task;
    this.#store = store;
    this.#publish = publish;
  }

  /** Resolves to the committed task. Returns `undefined` when the state machine refuses the change. */
  record(change: TaskChange): Promise<Task> | undefined {
    const event: TaskEvent = { ...change, sequence: this.latest.sequence + 1, at: Date.now() };
    const next = this.abandoned ? undefined : transition(this.latest, event);
    if (!next) return undefined;
    const appended = this.#store.append(next, event);
    this.latest = next;
    const commit = appended.then((stored) => {
      const committed = stored ?? { task: next, event };
      if (this.latest === next) this.latest = committed.task;
      this.committed = committed.task;
      this.#publish(committed.task, committed.event);
      this.changed.notify();
      return committed.task;
    });
    // Callers need not wait for a commit: whoever waits on the task hears of its failure.
    commit.catch((error: Error) => this.abandon(error));
    return commit;
  }

  /** Resolves once no commit is on its way. */
  async flushed(): Promise<void> {
    while (this.committed !== this.latest && !this.abandoned) await this.changed.next();
  }

  abandon(reason: Error): void {
    this.abandoned ??= reason;
    this.changed.notify();
  }
}
