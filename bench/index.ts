// npm run bench [-- ROW...]. docs/performance.md has the method and the current figures.
import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identityFromSeed } from '../main/identity/keys.ts';
import { signRequest } from '../main/identity/signing.ts';
import { skillFolderIn } from './folders.ts';
import { startModelServer } from '../test/support/model-server.ts';
import { a2aCaller, freshText, tasksPerSecond, type Caller } from './callers.ts';
import {
  residentMiB,
  runSkep,
  scratch,
  startBindu,
  startCodeAgent,
  startNodePeer,
  startSkep,
  storeTasks,
} from './contenders.ts';
import { compare, inTurns, milliseconds } from './report.ts';

const ROUNDS = 5;
const SECONDS = 4;

type Skep = Awaited<ReturnType<typeof startSkep>>;

/** A host indexes its tasks once it is idle, which would be in another side's turn. A search has it finish first. */
async function rates<Name extends string>(callers: Record<Name, Caller>, ...hosts: Skep[]) {
  async function turn(caller: Caller, seconds: number) {
    const rate = await tasksPerSecond(caller, seconds);
    for (const { api } of hosts) await api.tasks.list.query({ search: 'nothing' });
    return rate;
  }
  const measures = (seconds: number) =>
    Object.fromEntries(
      Object.entries<Caller>(callers).map(([name, caller]) => [name, () => turn(caller, seconds)]),
    );
  await inTurns(1, measures(SECONDS));
  return (await inTurns(ROUNDS, measures(SECONDS))) as Record<Name, number[]>;
}

async function signingCaller({ url, home }: { url: string; home: string }) {
  const seed = randomBytes(32);
  const { publicKey } = identityFromSeed('', seed);
  const { did, clientSecret, tokenUrl } = JSON.parse(
    await runSkep(home, 'callers', 'add', 'bench', '--public-key', publicKey, '--json'),
  );
  const body = new URLSearchParams({
    grant_type: 'client_credentials',
    client_id: did,
    client_secret: clientSecret,
  });
  const { access_token: token } = await (await fetch(tokenUrl, { method: 'POST', body })).json();
  const identity = identityFromSeed(did, seed);
  return a2aCaller(url, (text) => ({ authorization: `Bearer ${token}`, ...signRequest(identity, text) }));
}

async function startMs(start: () => Promise<{ startMs: number } & AsyncDisposable>) {
  await using started = await start();
  return started.startMs;
}

const ROWS: Record<string, () => Promise<void>> = {
  async echo() {
    await using skep = await startSkep();
    await using strict = await startSkep();
    await using js = await startNodePeer('a2a-js-echo');
    await using bare = await startNodePeer('bare-echo');
    await using bindu = await startBindu();
    await strict.api.agents.update.mutate({ id: 'echo', settings: { auth: 'signed' } });
    const signed = await signingCaller(strict);
    const rate = await rates(
      { skep: skep.caller, js: js.caller, bare: bare.caller, bindu: bindu.caller, signed },
      skep,
      strict,
    );
    await signed.close();
    compare('Echo tasks a second, beside @a2a-js/sdk', '', rate.skep, rate.js, { atLeast: 1.25 });
    compare('Echo tasks a second, beside Bindu', '', rate.skep, rate.bindu, { atLeast: 15 });
    compare('The bare server, beside @a2a-js/sdk', '', rate.bare, rate.js);
    compare('Signed requests, beside open ones', '', rate.signed, rate.skep, { atLeast: 0.6 });
  },

  async code() {
    await using skep = await startSkep();
    await using code = await startCodeAgent(skep.home);
    await using bindu = await startBindu();
    const rate = await rates({ code: code.caller, bindu: bindu.caller }, skep);
    compare('Echo through bindufy(), beside Bindu', '', rate.code, rate.bindu, { atLeast: 8 });
  },

  async slow() {
    using folder = scratch();
    await using model = await startModelServer(async ({ body }) =>
      sleep(1000, body.messages.at(-1)!.content),
    );
    await using skep = await startSkep({ env: model.env });
    const skills = [{ folder: skillFolderIn(folder.path, 'slow', 'prompt'), linked: true }];
    await skep.api.agents.add.mutate({ skills, settings: { auth: 'open', port: 0, maxConcurrent: 20 } });
    const { url } = await skep.api.agents.start.mutate({ id: 'slow' });
    const caller = a2aCaller(url!);
    const atOnce = (count: number) =>
      milliseconds(() => Promise.all(Array.from({ length: count }, () => caller.echo(freshText()))));
    await atOnce(20);
    const health: number[] = [];
    const watch = setInterval(
      async () => health.push(await milliseconds(() => fetch(`${url}/health`).then((reply) => reply.json()))),
      50,
    );
    const time = await inTurns(ROUNDS, { twenty: () => atOnce(20), one: () => atOnce(1) });
    clearInterval(watch);
    await caller.close();
    compare(
      `Twenty 1 s tasks, beside one (slowest /health: ${Math.round(Math.max(...health))} ms)`,
      ' ms',
      time.twenty,
      time.one,
      { atMost: 1.1 },
    );
  },

  async start() {
    using home = scratch();
    using skills = scratch();
    const again = () => startSkep({ home: home.path });
    await startMs(again);
    await using skep = await startSkep();
    let count = 0;
    async function oneMore() {
      const folder = skillFolderIn(skills.path, `agent-${++count}`);
      return milliseconds(async () => {
        const { id } = await skep.api.agents.add.mutate({
          skills: [{ folder, linked: true }],
          settings: { auth: 'open', port: 0 },
        });
        const caller = a2aCaller((await skep.api.agents.start.mutate({ id })).url!);
        await caller.echo(freshText());
        await caller.close();
      });
    }
    const time = await inTurns(ROUNDS, {
      first: () => startMs(startSkep),
      again: () => startMs(again),
      oneMore,
      bindu: () => startMs(startBindu),
    });
    compare('Cold start to first answer, beside Bindu', ' ms', time.again, time.bindu, { atMost: 0.5 });
    compare('The same on a new data folder', ' ms', time.first, time.bindu);
    compare('Adding and starting one more agent, beside Bindu', ' ms', time.oneMore, time.bindu, {
      atMost: 0.05,
    });

    while (count < 49) await oneMore();
    await using bindu = await startBindu();
    await sleep(20_000);
    compare(
      '50 idle agents, beside one Bindu agent with no callback process',
      ' MiB',
      [residentMiB(skep.pid)],
      [residentMiB(bindu.pid)],
    );
  },

  async stored() {
    using home = scratch();
    await storeTasks(home.path, 1_000_000);
    await using full = await startSkep({ home: home.path });
    await using empty = await startSkep();
    const rate = await rates({ full: full.caller, empty: empty.caller }, full, empty);
    compare('Echo tasks a second with a million stored, beside none', '', rate.full, rate.empty, {
      atLeast: 0.8,
    });
  },

  async sizes() {
    /** Time and disk for one task of a fresh host. `echo` sends the text, or has a model stream it back. */
    async function cost(bytes: number, runner: string) {
      using home = scratch();
      await using model = await startModelServer(({ body }) => body.messages.at(-1)!.content, {
        models: [{ id: 'm', context_length: 1e6 }],
      });
      const run = async (work: (caller: Caller) => Promise<number>) => {
        await using skep = await startSkep({ home: home.path, env: model.env });
        await skep.api.agents.update.mutate({ id: 'echo', settings: { runner } });
        await skep.caller.echo(freshText());
        return await work(skep.caller);
      };
      const disk = () => statSync(join(home.path, 'skep.db')).size / 1024;
      await run(async () => 0);
      const before = disk();
      const text = freshText(bytes);
      return { ms: await run((caller) => milliseconds(() => caller.echo(text))), kib: disk() - before };
    }
    // The test model sends four characters a chunk.
    for (const [work, bytes, runner] of [
      ['A 10 MB message, beside 1 MB', 10_000_000, 'echo'],
      ['An answer of 100,000 chunks, beside 10,000', 400_000, 'prompt'],
    ] as const) {
      const [large, small] = [await cost(bytes, runner), await cost(bytes / 10, runner)];
      compare(`${work}: time`, ' ms', [large.ms], [small.ms], { atMost: 12 });
      compare(`${work}: disk`, ' KiB', [large.kib], [small.kib], { atMost: 12 });
    }
  },
};

const chosen = process.argv.slice(2);
console.log('| Work | Skep | Beside | Ratio | Goal |\n|---|---|---|---|---|');
for (const name of chosen.length > 0 ? chosen : Object.keys(ROWS)) {
  if (!ROWS[name])
    throw new Error(`There is no row "${name}". Choose from: ${Object.keys(ROWS).join(', ')}.`);
  await ROWS[name]();
}
