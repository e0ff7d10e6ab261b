import type { Scope, TaskStore } from '../../tasks/store.ts';
import type { Task, TaskEvent } from '../../tasks/task.ts';

const none = (): Promise<never[]> => Promise.resolve([]);
const zero = (): Promise<number> => Promise.resolve(0);

/** Holds a task only while its request is open. A bee keeps no history: that is the queen's part. */
export class PassingStore implements TaskStore {
  readonly #tasks = new Map<string, Task>();
  readonly #events = new Map<number, TaskEvent[]>();
  #lastKey = 0;
  readonly unsettled = none;
  readonly list = none;
  readonly contexts = none;
  readonly count = zero;
  readonly deleteFinished = zero;

  nextKey(): number {
    return ++this.#lastKey;
  }

  append(task: Task, event: TaskEvent): Promise<void> {
    if (event.sequence === 1) this.#events.set(task.key, []);
    if (this.#events.get(task.key)?.push(event)) this.#tasks.set(task.id, task);
    return Promise.resolve();
  }

  find(_scope: Scope, id: string): Promise<Task | undefined> {
    return Promise.resolve(this.#tasks.get(id));
  }

  findByMessage(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  sharesContext(): Promise<boolean> {
    return Promise.resolve(false);
  }

  eventsAfter(key: number, sequence: number, limit: number): Promise<TaskEvent[]> {
    return Promise.resolve(this.#events.get(key)?.slice(sequence, sequence + limit) ?? []);
  }

  forget(id: string): void {
    const task = this.#tasks.get(id);
    if (task) this.#events.delete(task.key);
    this.#tasks.delete(id);
  }
}
