import type { Worker } from 'node:worker_threads';
import type { Piscina } from 'piscina';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { entryPath } from '../base/package-path.ts';

const IDLE_MS = 30_000;
const MAX_THREADS = 2;
const MAX_HEAP_MB = 2048;
/** Left to itself, V8 takes 192 MiB for new objects alone, and keeps them while the thread has work. */
const MAX_YOUNG_MB = 24;
const MAX_BUFFER_BYTES = 512 * 2 ** 20;
const WATCH_MS = 100;

/** A heap limit leaves buffers out, and a small PDF can unpack into gigabytes of them. */
async function endIfBloated(thread: Worker): Promise<void> {
  if ((await thread.getHeapStatistics()).external_memory > MAX_BUFFER_BYTES) await thread.terminate();
}

/**
 * Calls the default export of `main/<entry>.entry.ts` on a worker thread. Threads start on first use,
 * end when idle, aborted or out of memory, and never keep the process alive.
 */
export function inWorker<Job, Result>(entry: string): (job: Job, signal?: AbortSignal) => Promise<Result> {
  let opening: Promise<Piscina<Job, Result>> | undefined;
  return async (job, signal) => {
    opening ??= import('piscina').then(
      ({ Piscina }) =>
        new Piscina<Job, Result>({
          filename: entryPath(entry),
          minThreads: 0,
          maxThreads: MAX_THREADS,
          idleTimeout: IDLE_MS,
          resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB, maxYoungGenerationSizeMb: MAX_YOUNG_MB },
        }),
    );
    const pool = await opening;
    const watch = setInterval(() => void Promise.allSettled(pool.threads.map(endIfBloated)), WATCH_MS);
    try {
      return await pool.run(job, { signal });
    } catch (error) {
      if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY' && !messageOf(error).startsWith('worker exited'))
        throw error;
      throw new SkepError(
        'too-large',
        'The document takes more memory than the limit of 2 GiB, or unpacks to over 512 MiB. Split it into parts.',
      );
    } finally {
      clearInterval(watch);
    }
  };
}
