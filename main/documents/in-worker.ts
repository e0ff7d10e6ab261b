import type { Piscina } from 'piscina';
import { entryPath } from '../base/package-path.ts';

const IDLE_MS = 30_000;
const MAX_THREADS = 2;
const MAX_HEAP_MB = 2048;
/** Left to itself, V8 takes 192 MiB for new objects alone, and keeps them while the thread has work. */
const MAX_YOUNG_MB = 24;

/**
 * Calls the default export of `main/<entry>.entry.ts` on a worker thread. Threads start on first use,
 * end when idle or aborted, and never keep the process alive.
 */
export function inWorker<Job, Result>(entry: string): (job: Job, signal?: AbortSignal) => Promise<Result> {
  let pool: Promise<Piscina<Job, Result>> | undefined;
  return async (job, signal) => {
    pool ??= import('piscina').then(
      ({ Piscina }) =>
        new Piscina<Job, Result>({
          filename: entryPath(entry),
          minThreads: 0,
          maxThreads: MAX_THREADS,
          idleTimeout: IDLE_MS,
          resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB, maxYoungGenerationSizeMb: MAX_YOUNG_MB },
        }),
    );
    return (await pool).run(job, { signal });
  };
}
