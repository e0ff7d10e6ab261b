import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { connectToHost } from '../../main/host/client.ts';
import type { Served } from '../../main/host/serve.ts';
import { TEST_ENV } from './host.ts';
import { scratchFolder } from './scratch.ts';

export const CLI = packagePath('out', 'node', 'cli.js');

type Env = Record<string, string | undefined>;

function spawnSkep(args: string[], env: Env) {
  const { PATH, HOME } = process.env;
  const child = spawn(process.execPath, [CLI, ...args], {
    env: { PATH, HOME, ...TEST_ENV, ...env, SKEP_HOME: env.SKEP_HOME ?? scratchFolder() },
  });
  const exited = once(child, 'exit').then(([code]) => code as number | null);
  const kill = (signal: NodeJS.Signals = 'SIGTERM') => (child.kill(signal), exited);
  onTestFinished(async () => void (await kill()));
  return { child, exited, kill, stderr: text(child.stderr) };
}

/** Runs the built command to its end. */
export async function skep(args: string[], env: Env = {}, input = '') {
  const { child, exited, stderr } = spawnSkep(args, env);
  child.stdin.on('error', () => {}).end(input);
  return { stdout: await text(child.stdout), stderr: await stderr, code: await exited };
}

/** The built `skep serve` as a process of its own. `run` runs other commands on the same data folder. */
export async function serveSkep(args: string[] = [], extraEnv: Env = {}) {
  const env = { ...extraEnv, SKEP_HOME: extraEnv.SKEP_HOME ?? scratchFolder() };
  const { child, exited, kill, stderr } = spawnSkep(['serve', '--json', '--lifeline', ...args], env);
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  if (!line) throw new Error(await stderr);
  const ready: Served['ready'] = JSON.parse(line);
  const panel = new URL(ready.panel);
  const address = { url: panel.origin, token: panel.searchParams.get('token')! };
  return {
    ...ready,
    home: env.SKEP_HOME,
    env,
    child,
    exited,
    kill,
    address,
    api: connectToHost(address),
    stderr,
    run: (...words: string[]) => skep(words, env),
  };
}
