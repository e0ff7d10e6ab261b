// Starts Skep and its peers, each as a process of its own on a free port and a scratch folder.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { freePort } from '../main/base/listen.ts';
import { packagePath } from '../main/base/package-path.ts';
import { connectToHost } from '../main/host/client.ts';
import { findRunningHost } from '../main/host/discovery.ts';
import { a2aCaller, binduCaller, freshText, type Caller } from './callers.ts';

export const PASSPHRASE = 'a passphrase for the benchmark';
export const CLI = packagePath('out', 'node', 'cli.js');
const START_LIMIT_MS = 60_000;

export function scratch() {
  const path = mkdtempSync(join(tmpdir(), 'skep-bench-'));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

export function skepEnv(home: string) {
  return { SKEP_HOME: home, SKEP_PASSPHRASE: PASSPHRASE, SKEP_MODEL: 'none' };
}

export function residentMiB(pid: number) {
  return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;
}

interface Program {
  command: string;
  args: string[];
  env?: Record<string, string>;
  caller: (url: string) => Caller;
}

/** `startMs` runs from the spawn to the first checked answer. */
export async function start(describe: (port: number, url: string, folder: string) => Program) {
  const folder = scratch();
  const port = await freePort('127.0.0.1');
  const url = `http://127.0.0.1:${port}`;
  const { command, args, env, ...program } = describe(port, url, folder.path);
  const caller = program.caller(url);
  const began = performance.now();
  const child = spawn(command, args, {
    cwd: folder.path,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = once(child, 'exit');
  const stop = async () => {
    await caller.close();
    child.kill();
    await exited;
    folder[Symbol.dispose]();
  };
  for (;;) {
    const error = await caller.echo(freshText()).catch((error: Error) => error);
    if (!error) break;
    if (child.exitCode === null && performance.now() - began < START_LIMIT_MS) await sleep(10);
    else throw await stop().then(() => error);
  }
  return {
    url,
    caller,
    pid: child.pid!,
    folder: folder.path,
    startMs: performance.now() - began,
    [Symbol.asyncDispose]: stop,
  };
}

export async function startSkep({ home = '', flags = [] as string[], env = {} } = {}) {
  const skep = await start((port, _url, folder) => ({
    command: process.execPath,
    args: [
      CLI,
      'serve',
      packagePath('skills', 'echo'),
      '--auth',
      'open',
      '--port',
      `${port}`,
      '--lifeline',
      ...flags,
    ],
    env: { ...skepEnv(home || folder), ...env },
    caller: a2aCaller,
  }));
  const address = (await findRunningHost(home || skep.folder))!;
  return { ...skep, home: home || skep.folder, address, api: connectToHost(address) };
}

/** Joins the host that runs on `home`. */
export function startCodeAgent(home: string) {
  return start((_port, url) => ({
    command: process.execPath,
    args: [join(import.meta.dirname, 'peers', 'bindufy-echo.ts'), url],
    env: { ...skepEnv(home), AUTH__ENABLED: 'false' },
    caller: a2aCaller,
  }));
}

export function startNodePeer(name: 'a2a-js-echo' | 'bare-echo') {
  return start((port) => ({
    command: process.execPath,
    args: [join(import.meta.dirname, 'peers', `${name}.ts`), `${port}`],
    env: { NODE_ENV: 'production' },
    caller: a2aCaller,
  }));
}

export function startBindu(delaySeconds = 0) {
  const command = process.env.SKEP_BINDU;
  if (!command)
    throw new Error('Set SKEP_BINDU to a bindu executable: pip install bindu, on Python 3.12 to 3.14.');
  return start((_port, url) => ({
    command,
    args: ['serve', '--script', join(import.meta.dirname, 'peers', 'bindu_echo.py')],
    env: {
      ECHO_URL: url,
      ECHO_DELAY: `${delaySeconds}`,
      AUTH__ENABLED: 'false',
      TELEMETRY_ENABLED: 'false',
      LOGGING__DEFAULT_LEVEL: 'CRITICAL',
      PYTHONWARNINGS: 'ignore',
    },
    caller: binduCaller,
  }));
}

export async function runSkep(home: string, ...args: string[]) {
  const options = { env: { PATH: process.env.PATH, ...skepEnv(home) }, maxBuffer: 2 ** 30 };
  return (await promisify(execFile)(process.execPath, [CLI, ...args], options)).stdout;
}

/** Makes `home` a data folder whose echo agent has `count` finished tasks. A million take minutes, so it is kept. */
export async function storeTasks(home: string, count: number) {
  const kept = packagePath('node_modules', '.cache', 'skep-bench', `${count}`);
  if (!existsSync(kept)) {
    await runTasks(home, count);
    cpSync(home, kept, { recursive: true });
  }
  cpSync(kept, home, { recursive: true });
}

async function runTasks(home: string, count: number) {
  const { serve } = await import('../main/host/serve.ts');
  const served = await serve({
    home,
    env: skepEnv(home),
    folders: [packagePath('skills', 'echo')],
    port: 0,
    overrides: { maxConcurrent: 1000 },
  });
  await using host = served.host;
  const { engine } = host.agents.get('echo');
  let stored = 0;
  const client = async () => {
    while (stored++ < count) {
      const parts = [
        { kind: 'text' as const, text: `Task ${stored} is about topic${stored % 997} ${freshText(160)}` },
      ];
      await engine.settled(
        await engine.submit({
          callerId: 'anonymous',
          message: { messageId: crypto.randomUUID(), role: 'user', parts },
        }),
      );
    }
  };
  await Promise.all(Array.from({ length: 1000 }, client));
  await host.taskIndex.catchUp();
}
