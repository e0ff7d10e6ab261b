import { setTimeout as sleep } from 'node:timers/promises';
import { SkepError } from '../base/errors.ts';
import { describeExit, type Child } from '../processes/launch.ts';
import type { Life } from '../processes/supervisor.ts';
import type { Program, Reception } from './program.ts';
import { launchProject, type ProjectRun } from './project-process.ts';

const READY_MS = 60_000;
const WEDGED_AFTER_MISSES = 3;
const COMMAND_NOT_FOUND = 127;
/** The parts of a crash's output that surround its cause. */
const NOISE = /^\s*(at |Node\.js v|[{}^]|code: |errno: |syscall: )/;

export interface ProjectLife extends Life, Program {}

export interface LifeOptions extends ProjectRun {
  reception: Reception;
  signal: AbortSignal;
  /** A handler that computes keeps its program from answering, and must not be killed for it. */
  isBusy: () => boolean;
}

function lastWords(child: Child): string {
  const lines = child.lastLines().filter((line) => !NOISE.test(line));
  const causes = lines.filter((line) => /^\w*Error\b|^\[bindu-core\]/.test(line));
  return (causes.length > 0 ? causes : lines).slice(-2).join(' ');
}

async function obituary(child: Child): Promise<string> {
  const exit = await child.exited;
  const remedy = exit.code === COMMAND_NOT_FOUND ? 'Install that command, or put it on PATH.' : '';
  return [`The program ${describeExit(exit)}.`, lastWords(child), remedy].filter(Boolean).join(' ');
}

async function whenReady(child: Child, { reception, signal }: LifeOptions): Promise<Program> {
  const outcome = await Promise.race([
    reception.arrived,
    obituary(child),
    sleep(READY_MS, undefined, { ref: false }).then(
      () => `The program did not register an agent within ${READY_MS / 1000} s. See its output in Logs.`,
    ),
  ]);
  signal.throwIfAborted();
  if (typeof outcome === 'string') throw new SkepError('program-failed', outcome);
  return outcome;
}

/** Launches a project, and resolves once it has reported at `reception`, which this life then owns. */
export async function startLife(options: LifeOptions): Promise<ProjectLife> {
  const { reception, env, isBusy } = options;
  const resources = new AsyncDisposableStack();
  resources.use(reception);
  try {
    const launched = await launchProject({ ...options, env: { ...env, ...reception.env } });
    const child = resources.adopt(launched, (running) => running.stop().then(() => undefined));
    const program = await whenReady(child, options);
    const wedged = Promise.withResolvers<string>();
    let misses = 0;
    return {
      runner: program.runner,
      async probe(signal) {
        try {
          const answer = await program.probe(signal);
          misses = 0;
          return answer;
        } catch (error) {
          if (!isBusy() && ++misses >= WEDGED_AFTER_MISSES)
            wedged.resolve(`The program missed ${misses} heartbeats in a row.`);
          throw error;
        }
      },
      ended: Promise.race([obituary(child), wedged.promise]),
      stop: () => resources.disposeAsync(),
    };
  } catch (error) {
    await resources.disposeAsync();
    throw error;
  }
}
