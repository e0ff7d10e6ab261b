import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import type { HostClient } from '../../main/host/client.ts';
import { textOf } from '../../main/tasks/task.ts';
import { TEST_ENV } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';

export const CONFIG = { author: 'dev@example.com', name: 'coded', deployment: { url: 'http://localhost:0' } };

/** A folder in which the built `skep/sdk` can be imported, and the `packages` too. */
export function projectFolder(files: Record<string, string | Uint8Array>, packages: string[] = []) {
  const folder = scratchFolder(files);
  const links = [
    ['skep', packagePath()],
    ...packages.map((name) => [name, packagePath('node_modules', name)]),
  ];
  for (const [name, target] of links) {
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(target, link, 'junction');
  }
  return folder;
}

/** An agent that answers `pid` with its process id, `env NAME` with that variable, and anything else in kind. */
export function agentSource(config: object = {}) {
  return `import { bindufy } from 'skep/sdk';
    const agent = await bindufy(${JSON.stringify({ ...CONFIG, ...config })}, (messages) => {
      const [word, name] = messages.at(-1).content.split(' ');
      if (word === 'die') process.exit(3);
      return word === 'pid' ? String(process.pid) : word === 'env' ? String(process.env[name]) : 'heard ' + word;
    });
    process.once('SIGUSR2', () => agent.stop());`;
}

/** Runs a script as its author would, outside Skep. */
export function runProgram(args: string[], env: Record<string, string | undefined>, cwd?: string) {
  const child = spawn(process.execPath, args, { cwd, env: { ...TEST_ENV, ...env } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const exited = once(child, 'close').then(([code]) => code as number | null);
  const kill = (signal: NodeJS.Signals) => (child.kill(signal), exited);
  onTestFinished(async () => void (await kill('SIGKILL')));
  const announcements = () => [...output.matchAll(/ is at (\S+) as (\S+)/g)];
  return {
    child,
    exited,
    kill,
    output: () => output,
    /** Waits until it has joined a host for the `nth` time. */
    async joined(nth = 1) {
      await expect.poll(() => announcements().length >= nth || output, { timeout: 40_000 }).toBe(true);
      const [, url, did] = announcements()[nth - 1];
      return { url, did };
    },
  };
}

export function runAgent(env: Record<string, string | undefined>, config: object = {}) {
  return runProgram([join(projectFolder({ 'agent.mjs': agentSource(config) }), 'agent.mjs')], env);
}

/** Asks as the owner. */
export async function ask(api: HostClient, target: string, text: string, more: object = {}) {
  const sent = await api.remote.send.mutate({ target, parts: [{ kind: 'text', text }], ...more });
  const { task, signature } = await api.remote.wait.query({ target, taskId: sent.task.id });
  const parts = task.artifacts?.[0]?.parts ?? task.status.message?.parts ?? [];
  return { task, signature, state: task.status.state, text: textOf(parts) };
}

export const stateOf = async (api: HostClient, id: string) => (await api.agents.get.query({ id })).state;
