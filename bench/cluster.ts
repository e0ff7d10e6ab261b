// npx node bench/cluster.ts [SLOTS]. Run `npm run build:node` first. docs/servers.md has the current figures.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { startModelServer } from '../test/support/model-server.ts';
import { HOW_TO_GET_POSTGRES, INITDB, startPostgres } from '../test/support/postgres.ts';
import { a2aCaller, tasksPerSecond, type Caller } from './callers.ts';
import { CLI, scratch, skepEnv } from './contenders.ts';
import { compare, inTurns } from './report.ts';

const SLOTS = Number(process.argv[2] ?? 8);
const MODEL_MS = 200;
const ROUNDS = 5;
const SECONDS = 8;

if (!INITDB) throw new Error(HOW_TO_GET_POSTGRES);
await using resources = new AsyncDisposableStack();
const postgres = resources.adopt(await startPostgres(INITDB, { fsync: true }), (server) => server.close());
const model = resources.use(
  await startModelServer(({ body }) => body.messages.at(-1)!.content, { firstTokenMs: MODEL_MS }),
);
const skill = resources.use(scratch()).path;
writeFileSync(
  join(skill, 'SKILL.md'),
  '---\nname: parrot\ndescription: Repeats.\n---\nRepeat the message.\n',
);

async function startHost(database: string) {
  const options = `--json --lifeline --auth open --port 0 --max-concurrent 1000 --slots ${SLOTS}`.split(' ');
  const child = spawn(process.execPath, [CLI, 'serve', skill, '--database', database, ...options], {
    env: { ...skepEnv(resources.use(scratch()).path), ...model.env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  resources.defer(async () => void (child.stdin.end(), await exited));
  const { value: ready } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  return resources.adopt(a2aCaller(JSON.parse(ready).agents[0].url), (caller) => caller.close());
}

/** Hosts on a database of their own. Tasks go to each in turn, from enough callers to keep every slot busy. */
async function startHosts(count: number) {
  const database = await postgres.createDatabase();
  const hosts = await Promise.all(Array.from({ length: count }, () => startHost(database)));
  let turn = 0;
  const caller: Caller = {
    echo: (text) => hosts[turn++ % count]!.echo(text.slice(0, 16)),
    close: async () => {},
  };
  return () => tasksPerSecond(caller, SECONDS, 2 * SLOTS * count);
}

const measures = { one: await startHosts(1), three: await startHosts(3) };
await inTurns(1, measures);
const { one, three } = await inTurns(ROUNDS, measures);
console.log('| Work | Three hosts | One host | Ratio | Goal |\n|---|---|---|---|---|');
compare(`A ${MODEL_MS} ms model, ${SLOTS} slots a host`, ' tasks/s', three, one, { atLeast: 2.5 });
