import { setTimeout as sleep } from 'node:timers/promises';
import { Listeners } from '../base/listeners.ts';

const BATCH_MS = 100;

/** Tells views what to fetch again. A topic is the name of the router whose answers have changed. */
export class Changes {
  readonly #listeners = new Listeners<[string]>();

  notify(topic: string): void {
    this.#listeners.notify(topic);
  }

  /** Starts with an empty batch. However busy the host or slow the reader, a batch holds a topic once. */
  async *batches(signal?: AbortSignal): AsyncGenerator<string[]> {
    const topics = new Set<string>();
    const stop = this.#listeners.add((topic) => topics.add(topic));
    try {
      for (;;) {
        const batch = [...topics];
        topics.clear();
        yield batch;
        await sleep(BATCH_MS, undefined, { signal });
        if (topics.size === 0) await this.#listeners.next(signal);
      }
    } finally {
      stop();
    }
  }
}
