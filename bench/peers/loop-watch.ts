// Preloaded into a host. Appends the CPU time of each long turn of its event loop, which a busy machine does not inflate.
import { appendFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

function cpuMs() {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

if (isMainThread) {
  let before = cpuMs();
  setInterval(() => {
    const now = cpuMs();
    if (now - before > 5) appendFileSync(process.env.LONG_TURNS!, `${Math.round(now - before)}\n`);
    before = now;
  }, 1).unref();
}
