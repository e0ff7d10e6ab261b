// node bench/stalls.ts: how long each heavy job holds up the host's event loop, and another agent's caller.
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { LIMITS } from '../main/base/limits.ts';
import { packagePath } from '../main/base/package-path.ts';
import { rpc, sending } from '../test/faults/calls.ts';
import { startModelServer } from '../test/support/model-server.ts';
import { exportSkill, upload } from '../test/support/transfers.ts';
import { scratch, startSkep, storeTasks } from './contenders.ts';
import { skillFolderIn } from './folders.ts';

const chapter = readFileSync(packagePath('skills', 'quiz-generation', 'sample.md'), 'utf8');
const filled = (unit: string, bytes: number) => unit.repeat(bytes / Buffer.byteLength(unit));

using work = scratch();
const [home, LONG_TURNS] = [join(work.path, 'home'), join(work.path, 'turns')];
await storeTasks(home, 100_000);
await using model = await startModelServer('Fine.');
const NODE_OPTIONS = `--import=${import.meta.resolve('./peers/loop-watch.ts')}`;
await using host = await startSkep({ home, env: { ...model.env, LONG_TURNS, NODE_OPTIONS } });
const { api } = host;

const longestWait = new Int32Array(new SharedArrayBuffer(4));
const workerData = { url: await agent('echo', {}, 'other'), longestWait };
const bystander = new Worker(new URL('./peers/bystander.ts', import.meta.url), { workerData });
while (longestWait[0] === 0) await sleep(50);

async function watch<Result>(job: string, run: () => Promise<Result>) {
  writeFileSync(LONG_TURNS, '0\n');
  longestWait[0] = 0;
  const result = await run();
  await sleep(200);
  console.log(
    `| ${job} | ${Math.max(...readFileSync(LONG_TURNS, 'utf8').split('\n').map(Number))} ms | ${longestWait[0]} ms |`,
  );
  return result;
}

async function agent(runner: string, settings = {}, id = runner) {
  const skills = [{ folder: skillFolderIn(work.path, id, runner), linked: true }];
  await api.agents.add.mutate({ skills, settings: { auth: 'open', port: 0, ...settings } });
  return (await api.agents.start.mutate({ id })).url!;
}

async function send(url: string, part: string | object, outcome = 'completed') {
  const parts = [typeof part === 'string' ? { kind: 'text', text: part } : { kind: 'data', data: part }];
  const { result, error } = await rpc(url, 'message/send', { message: { ...sending('').message, parts } });
  const seen: string = error?.message ?? result.status.state;
  if (!seen.includes(outcome)) throw new Error(seen);
}

console.log('| Job | Longest turn, in CPU time | Slowest echo from another agent |\n|---|---|---|');
const [prompt, quiz] = [await agent('prompt'), await agent('quiz', { model: { choice: 'none' } })];
await watch('The first model call, which loads LangChain', () => send(prompt, 'Hello.'));
await watch('Making a wallet, which loads viem', () => api.payments.createWallet.mutate({}));
await watch('The first offline quiz', () => send(quiz, chapter));
await watch('A quiz on 10 MB of text', () => send(quiz, filled(chapter, 10e6)));
await watch('An export of 10,000 tasks', () => api.tasks.list.query({ limit: 10_000 }));
const { path } = await watch('A backup of 100,000 tasks', () => api.data.backUp.mutate({}));
await watch('Checking it for a restore', () => api.data.restore.mutate({ path }));

await watch('A message of 10 MB', () => send(host.url, filled('word ', 10e6)));
await watch('A message of 32 MiB, the limit', () =>
  send(host.url, filled('word ', LIMITS.requestBytes - 1000)),
);
await watch('A search and a listing after those', async () => {
  await api.tasks.list.query({ search: 'word' });
  await rpc(host.url, 'ListTasks', {});
});
const objects = (length: number) => ({ list: Array.from({ length }, (_, a) => ({ a })) });
await watch('JSON at the limit of keys and values', () => send(host.url, objects(LIMITS.jsonItems / 3 - 50)));
await watch('Refusing JSON of 2 million objects', () => send(host.url, objects(2e6), 'keys and values'));

const folder = skillFolderIn(work.path, 'large');
for (let index = 1; index < LIMITS.skillFiles; index++)
  writeFileSync(join(folder, `${index}`), randomBytes(40_000));
const copyIn = (source: string | { upload: string }) =>
  api.skills.add.mutate({ picks: [{ source, link: false }] });
await watch('Copying a skill of 5,000 files and 200 MB', () => copyIn(folder));
const archive = await watch('Exporting it', () => exportSkill(host.address, join(home, 'skills', 'large')));
writeFileSync(join(work.path, 'large.zip'), archive);
await watch('Adding that ZIP by its path', () => copyIn(join(work.path, 'large.zip')));
await watch('Dropping that ZIP in a browser', async () =>
  copyIn(await upload(host.address, { 'large.zip': archive })),
);
for (let index = 0; index < 1000; index++) skillFolderIn(join(work.path, 'library'), `skill-${index}`);
await watch('Adding 1,000 skills', () => api.agents.addPath.mutate({ path: join(work.path, 'library') }));
await bystander.terminate();
