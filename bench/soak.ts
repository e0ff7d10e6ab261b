// node bench/soak.ts [MINUTES]: mixed load on one host. Fails if its memory or handles keep growing.
import { readFileSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../main/base/package-path.ts';
import { post, rpc, sending } from '../test/faults/calls.ts';
import { startModelServer } from '../test/support/model-server.ts';
import { freshText } from './callers.ts';
import { residentMiB, scratch, startSkep } from './contenders.ts';
import { skillFolderIn } from './folders.ts';
import { median } from './report.ts';

const MINUTES = Number(process.argv[2] ?? 30);
const SAMPLES = 30;
const chapter = readFileSync(packagePath('skills', 'quiz-generation', 'sample.md'), 'utf8');

using folder = scratch();
await using model = await startModelServer('word '.repeat(50), { tokenMs: 5 });
await using skep = await startSkep({ env: { ...model.env, NODE_OPTIONS: process.env.NODE_OPTIONS } });
const { api } = skep;

async function agent(name: string, runner: string, settings = {}) {
  const skills = [{ folder: skillFolderIn(folder.path, name, runner), linked: true }];
  await api.agents.add.mutate({ skills, settings: { auth: 'open', port: 0, ...settings } });
  return (await api.agents.start.mutate({ id: name })).url!;
}
const prompt = await agent('prompt', 'prompt');
const quiz = await agent('quiz', 'quiz', { model: { choice: 'none' } });
await agent('restless', 'echo');

const WORK: Record<string, [pauseMs: number, work: () => Promise<unknown>]> = {
  echo: [10, () => skep.caller.echo(freshText())],
  stream: [100, async () => (await post(prompt, 'message/stream', sending('go'))).text()],
  vanish: [500, async () => (await post(prompt, 'message/stream', sending('go'))).body!.cancel()],
  cancel: [
    500,
    async () =>
      rpc(prompt, 'tasks/cancel', {
        id: (await rpc(prompt, 'message/send', sending('go', false))).result.id,
      }),
  ],
  refused: [100, () => rpc(skep.url, 'tasks/get', { id: 'nothing' })],
  quiz: [5000, () => rpc(quiz, 'message/send', sending(chapter))],
  search: [2000, () => api.tasks.list.query({ search: 'queen' })],
  restart: [
    2000,
    () => api.agents.stop.mutate({ id: 'restless' }).then(() => api.agents.start.mutate({ id: 'restless' })),
  ],
};

let running = true;
const counts: Record<string, number> = {};
const loops = Object.entries(WORK).map(async ([name, [pauseMs, work]]) => {
  for (counts[name] = 0; running; counts[name]++) await Promise.all([work(), sleep(pauseMs)]);
});

const samples: { MiB: number; handles: number }[] = [];
while (samples.length < SAMPLES) {
  await sleep((MINUTES * 60_000) / SAMPLES);
  model.requests.length = 0;
  samples.push({
    MiB: Math.round(residentMiB(skep.pid)),
    handles: readdirSync(`/proc/${skep.pid}/fd`).length,
  });
  console.log(JSON.stringify(samples.at(-1)));
}
running = false;
await Promise.all(loops);

console.log(JSON.stringify(counts));
for (const measure of ['MiB', 'handles'] as const) {
  const [middle, last] = [10, 20].map((from) =>
    median(samples.slice(from, from + 10).map((sample) => sample[measure])),
  );
  console.log(`${measure}: ${middle} in the middle third, ${last} in the last`);
  if (last! > middle! * 1.1) process.exitCode = 1;
}
