import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { SkepError } from '../base/errors.ts';
import { entryPath } from '../base/package-path.ts';
import { minimalEnvironment, nodeScript } from './environment.ts';
import type { Exit, GuardOrder, GuardReport } from './guard-protocol.ts';
import { readLines } from './lines.ts';

const GRACE_MS = 3_000;
/** A process that left the group can hold the output pipes open for ever. */
const DRAIN_MS = 1_000;
const REMEMBERED_LINES = 20;
const REMEMBERED_LINE_CHARS = 500;

export interface LaunchOptions {
  command: string;
  args?: string[];
  cwd?: string;
  /** Added to a minimal environment. Nothing else is inherited. */
  env?: Record<string, string>;
  onLine?: (line: string, stream: 'stdout' | 'stderr') => void;
  /** Leaves stdout to the caller, who must read it, for a program that speaks a protocol there. */
  rawStdout?: boolean;
  /** How long a stop waits between SIGTERM and SIGKILL. */
  graceMs?: number;
  /** `command` is a whole line for the system's shell. */
  shell?: boolean;
  /** On Windows, any other program is started hidden, so that no console flashes up. */
  hasWindows?: boolean;
  /** Stops the program. */
  signal?: AbortSignal;
}

export interface Child {
  pid: number;
  stdin: Writable;
  stdout: Readable;
  /** Settles once the program and all that it started are gone and its output is read. It never rejects. */
  exited: Promise<Exit>;
  lastLines(): string[];
  /** Ends the whole tree. Stopping twice is harmless. */
  stop(): Promise<Exit>;
}

/** Starts a program whose whole tree ends when it exits, when it is stopped, and when this process dies. */
export async function launch(options: LaunchOptions): Promise<Child> {
  const { command, args = [], cwd, graceMs = GRACE_MS, shell, hasWindows, signal } = options;
  signal?.throwIfAborted();
  const guard = spawnGuard();
  const lines: string[] = [];
  const hasEnded = (): boolean => (guard.exitCode ?? guard.signalCode) !== null;
  for (const stream of options.rawStdout ? (['stderr'] as const) : (['stdout', 'stderr'] as const)) {
    readLines(
      guard[stream],
      (line) => {
        if (lines.push(line.slice(0, REMEMBERED_LINE_CHARS)) > REMEMBERED_LINES) lines.shift();
        options.onLine?.(line, stream);
      },
      hasEnded,
    );
  }
  // A write to a program that has gone fails; `exited` is what tells the caller.
  guard.stdin.on('error', () => undefined);

  const exited = exitOf(guard);
  const stop = (): Promise<Exit> => {
    guard.send('stop', () => undefined);
    return exited;
  };
  const stopOnAbort = (): void => void stop();
  signal?.addEventListener('abort', stopOnAbort);
  void exited.then(() => signal?.removeEventListener('abort', stopOnAbort));

  const order: GuardOrder = {
    command,
    args,
    cwd,
    graceMs,
    shell,
    hasWindows,
    env: { ...minimalEnvironment(), ...options.env },
  };
  const pid = await new Promise<number>((resolve, reject) => {
    const fail = (cause: { code?: string; message: string }): void => reject(launchError(order, cause));
    guard.on('error', fail).on('message', (report: GuardReport) => {
      if (report.type === 'started') resolve(report.pid);
      if (report.type === 'failed') fail(report);
    });
    void exited.then((exit) => fail({ message: lines.join(' ') || `it ${describeExit(exit)}` }));
    guard.send(order);
  });
  return { pid, stdin: guard.stdin, stdout: guard.stdout, exited, lastLines: () => [...lines], stop };
}

/** Runs a program to its end and returns its stdout. Any other exit than 0 is an error with its last output. */
export async function run(options: Omit<LaunchOptions, 'rawStdout'>): Promise<string> {
  const output: string[] = [];
  const child = await launch({
    ...options,
    onLine(line, stream) {
      if (stream === 'stdout') output.push(line);
      options.onLine?.(line, stream);
    },
  });
  child.stdin.end();
  const exit = await child.exited;
  options.signal?.throwIfAborted();
  if (exit.code === 0) return output.join('\n');
  const lastWords = child.lastLines().slice(-3).join(' ');
  throw new SkepError(
    'program-failed',
    `${basename(options.command)} ${describeExit(exit)}. ${lastWords}`.trim(),
  );
}

/** The end of a sentence about a program: "exited with code 1". */
export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}

function spawnGuard(): ChildProcessWithoutNullStreams {
  const { command, args, env } = nodeScript(entryPath('processes/guard'), [], minimalEnvironment());
  return spawn(command, args, {
    env,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
  }) as ChildProcessWithoutNullStreams;
}

function exitOf(guard: ChildProcessWithoutNullStreams): Promise<Exit> {
  let reported: Exit | undefined;
  guard.on('message', (report: GuardReport) => {
    if (report.type === 'exited') reported = { code: report.code, signal: report.signal };
  });
  guard.once('exit', () => {
    killGroupOf(guard);
    setTimeout(() => [guard.stdout, guard.stderr].forEach((pipe) => pipe.destroy()), DRAIN_MS).unref();
  });
  return new Promise((resolve) =>
    guard.once('close', (code, signal) => resolve(reported ?? { code, signal })),
  );
}

/** For a guard that was itself killed. A group's id cannot be reused while the group has a member. */
function killGroupOf({ pid }: ChildProcessWithoutNullStreams): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is empty, as it usually is.
  }
}

function launchError({ command, cwd }: GuardOrder, cause: { code?: string; message: string }): SkepError {
  if (cwd && !existsSync(cwd))
    return new SkepError(
      'folder-missing',
      `The folder ${cwd} is gone, so ${command} cannot run there. Restore it.`,
    );
  if (cause.code === 'ENOENT')
    return new SkepError('program-missing', `${command} was not found. Install it, or give its full path.`);
  return new SkepError(
    'program-failed',
    `${command} could not start (${cause.message}). Check that it can be run.`,
  );
}
