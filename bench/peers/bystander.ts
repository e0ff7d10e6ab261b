// A worker thread that keeps calling an echo agent, and records its longest wait in milliseconds.
import { setTimeout as sleep } from 'node:timers/promises';
import { workerData } from 'node:worker_threads';
import { a2aCaller, freshText } from '../callers.ts';
import { milliseconds } from '../report.ts';

const { url, longestWait } = workerData as { url: string; longestWait: Int32Array };
const caller = a2aCaller(url);
for (;;) {
  const waited = await milliseconds(() => caller.echo(freshText()));
  longestWait[0] = Math.max(longestWait[0]!, waited);
  await sleep(10);
}
