// node bench/cluster.ts [SLOTS]. docs/servers.md has the current figures.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { HOW_TO_GET_POSTGRES, INITDB, startPostgres } from '../test/support/postgres.ts';
import { a2aCaller, tasksPerSecond, type Caller } from './callers.ts';
import { scratch, skepEnv } from './contenders.ts';
import { compare, inTurns } from './report.ts';

const SLOTS = Number(process.argv[2] ?? 4);
const RUNNER_MS = 200;
const ROUNDS = 5;
const SECONDS = 8;

if (!INITDB) throw new Error(HOW_TO_GET_POSTGRES);
await using resources = new AsyncDisposableStack();
const postgres = resources.adopt(await startPostgres(INITDB, { fsync: true }), (server) => server.close());

async function startHost(database: string) {
  const program = [join(import.meta.dirname, 'peers', 'slow-host.ts'), database, `${SLOTS}`, `${RUNNER_MS}`];
  const child = spawn(process.execPath, program, {
    env: skepEnv(resources.use(scratch()).path),
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  resources.defer(async () => void (child.stdin.end(), await exited));
  const { value: url } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  return resources.adopt(a2aCaller(url), (caller) => caller.close());
}

/** Hosts on a database of their own. Tasks go to each in turn, from enough callers to keep every slot busy. */
async function startHosts(count: number) {
  const database = await postgres.createDatabase();
  const hosts = await Promise.all(Array.from({ length: count }, () => startHost(database)));
  let turn = 0;
  const caller: Caller = {
    echo: (text) => hosts[turn++ % count]!.echo(text),
    close: async () => {},
  };
  return () => tasksPerSecond(caller, SECONDS, 2 * SLOTS * count);
}

const measures = { one: await startHosts(1), three: await startHosts(3) };
await inTurns(1, measures);
const { one, three } = await inTurns(ROUNDS, measures);
console.log('| Work | Three hosts | One host | Ratio | Goal |\n|---|---|---|---|---|');
compare(`A ${RUNNER_MS} ms runner, ${SLOTS} slots a host`, ' tasks/s', three, one, { atLeast: 2.5 });
