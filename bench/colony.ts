// Tasks through a real host's queen to three equal bees, each a process of its own, with signed dispatches.
// npm run build:node && node bench/colony.ts [tasks]
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { partsOf, valueOf } from '../main/colony/values.ts';
import { serve } from '../main/host/serve.ts';
import { startEchoBees } from './bees.ts';

const count = Number(process.argv[2] ?? 1000);
const home = await mkdtemp(join(tmpdir(), 'skep-bench-'));
const env = { SKEP_PASSPHRASE: randomUUID(), SKEP_MODEL: 'none', COLONY_TOKEN: randomUUID() };
const { host, ready } = await serve({ home, env, colony: { port: 0 } });
const bees = startEchoBees(ready.colony!, env.COLONY_TOKEN);
try {
  const { roster } = host.colony.queen!;
  const { engine } = (await host.colony.agent())!;
  while (roster.all().length < bees.count) await roster.changed.next(AbortSignal.timeout(60_000));
  const startedAt = performance.now();
  const correct = await Promise.all(
    Array.from({ length: count }, async (_, number) => {
      const message = { messageId: randomUUID(), role: 'user' as const, parts: partsOf(number) };
      const { artifacts } = await engine.settled(await engine.submit({ callerId: 'bench', message }));
      return valueOf(artifacts[0]?.parts ?? []) === number;
    }),
  );
  const cpu = process.cpuUsage();
  console.log({
    tasks: count,
    correct: correct.filter(Boolean).length,
    perBee: roster.all().map(({ completed }) => completed),
    seconds: Math.round(performance.now() - startedAt) / 1000,
    hostCpuSeconds: (cpu.user + cpu.system) / 1e6,
    hostPeakMiB: Math.round(process.resourceUsage().maxRSS / 1024),
  });
} finally {
  bees[Symbol.dispose]();
  await host[Symbol.asyncDispose]();
  await rm(home, { recursive: true });
}
