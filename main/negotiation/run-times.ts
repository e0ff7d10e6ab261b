import type { Database } from '../storage/database.ts';
import { latestRuns } from '../storage/workload-store.ts';
import type { TaskEngine } from '../tasks/engine.ts';
import type { TaskEvent } from '../tasks/task.ts';

const RUNS_REMEMBERED = 20;

/** How long an agent's latest tasks took to run, leaving out their time in the queue. */
export class RunTimes implements Disposable {
  readonly #startedAt = new Map<number, number>();
  readonly #durations: number[] = [];
  #stopListening?: () => void;

  static async follow(database: Database, agentId: string, engine: TaskEngine): Promise<RunTimes> {
    const times = new RunTimes();
    for (const { key, event } of await latestRuns(database, agentId, RUNS_REMEMBERED))
      times.#hear(key, event);
    times.#stopListening = engine.events.add(({ key }, event) => times.#hear(key, event));
    return times;
  }

  /** The median, which one stray task cannot move. */
  get typicalMs(): number | undefined {
    return this.#durations.toSorted((a, b) => a - b)[Math.floor(this.#durations.length / 2)];
  }

  [Symbol.dispose](): void {
    this.#stopListening?.();
  }

  #hear(key: number, { type, at }: TaskEvent): void {
    if (type === 'updated' || type === 'noted') return;
    const startedAt = this.#startedAt.get(key);
    this.#startedAt.delete(key);
    if (type === 'started') this.#startedAt.set(key, at);
    if (type !== 'completed' || startedAt === undefined) return;
    this.#durations.push(Math.max(1, at - startedAt));
    if (this.#durations.length > RUNS_REMEMBERED) this.#durations.shift();
  }
}
