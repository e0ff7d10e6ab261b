import { coalesce } from '../base/coalesce.ts';
import type { SharedTaskStore, TaskMark } from '../storage/shared-task-store.ts';

/** Hears of a task's progress, or with no mark that it was deleted. Marks may repeat and come out of order. */
type Follower = (mark?: TaskMark) => void;

/** Follows tasks, whichever host runs them. */
export class TaskWatch {
  readonly #store: SharedTaskStore;
  readonly #followers = new Map<number, Set<Follower>>();
  readonly #unchecked = new Set<number>();

  /** A failure leaves the followers waiting for the next `recheck`. */
  readonly #check = coalesce(async () => {
    const keys = [...this.#unchecked];
    this.#unchecked.clear();
    const marks = keys.length > 0 ? await this.#store.marks(keys).catch(() => undefined) : undefined;
    if (!marks) return;
    const byKey = new Map(marks.map((mark) => [mark.key, mark]));
    for (const key of keys) this.#followers.get(key)?.forEach((follower) => follower(byKey.get(key)));
  });

  constructor(store: SharedTaskStore) {
    this.#store = store;
  }

  hear(marks: TaskMark[]): void {
    for (const mark of marks) this.#followers.get(mark.key)?.forEach((follower) => follower(mark));
  }

  /** Makes up for lost notices, with one query for all followed tasks. */
  recheck(): Promise<void> {
    for (const key of this.#followers.keys()) this.#unchecked.add(key);
    return this.#check();
  }

  follow(key: number, follower: Follower): Disposable {
    const followers = this.#followers.getOrInsert(key, new Set()).add(follower);
    return {
      [Symbol.dispose]: () => {
        if (followers.delete(follower) && followers.size === 0) this.#followers.delete(key);
      },
    };
  }

  /** Resolves once the task passes `test`, which it may do already, or is gone. */
  async until(key: number, test: (mark: TaskMark) => boolean, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const abort = (): void => reject(signal.reason);
    const following = this.follow(key, (mark) => (!mark || test(mark)) && resolve());
    signal.addEventListener('abort', abort);
    this.#unchecked.add(key);
    void this.#check();
    await promise.finally(() => {
      following[Symbol.dispose]();
      signal.removeEventListener('abort', abort);
    });
  }
}
