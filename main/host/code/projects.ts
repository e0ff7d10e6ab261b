import { join } from 'node:path';
import { SkepError } from '../../base/errors.ts';
import { KeyedLock } from '../../base/keyed-lock.ts';
import { Listeners } from '../../base/listeners.ts';
import type { Reception } from '../../code/program.ts';
import { startLife, type ProjectLife } from '../../code/project-life.ts';
import { installPackages, packageManager, writeCommands } from '../../code/project-process.ts';
import { readProject, type Project } from '../../code/project.ts';
import { supervise } from '../../processes/supervisor.ts';
import type { Attachment } from '../agent-feature.ts';
import { readSecrets } from './secrets.ts';
import { receiveBee } from '../colony/queen.ts';
import type { Host } from '../host.ts';
import type { HostedAgent } from '../hosted-agent.ts';

const RECEPTIONS: Record<Project['kind'], (agent: HostedAgent) => Promise<Reception>> = {
  bindu: async (agent) => (await import('./reception.ts')).receiveProject(agent),
  bee: receiveBee,
};

export async function projectOf({ record: { code, name } }: HostedAgent): Promise<Project> {
  if (code?.folder === undefined) throw new SkepError('no-project', `Skep runs no project for ${name}.`);
  const project = await readProject(code.folder);
  if (project) return project;
  throw new SkepError(
    'no-project',
    `${code.folder} has no start script or entry file any more. Put it back, or add the project from its new place.`,
  );
}

/** Agents whose programs the host launches and keeps alive. */
export class Projects {
  readonly #host: Host;
  readonly #corePort = new KeyedLock();
  readonly #installs = new Map<string, Promise<void>>();
  readonly #closing = new AbortController();
  #commandsWritten?: Promise<string>;

  constructor(host: Host) {
    this.#host = host;
  }

  async attach(agent: HostedAgent, signal: AbortSignal): Promise<Attachment> {
    const changed = new Listeners<[]>();
    // A stop must reach a launch that is under way, but leave a running program to be released in its turn.
    const launching = new AbortController();
    const abandon = (): void => launching.abort();
    signal.addEventListener('abort', abandon);
    const supervisor = await supervise({
      signal: launching.signal,
      start: (stopping) => this.#launch(agent, stopping),
      onState(state) {
        agent.observeProcess(state);
        changed.notify();
      },
    }).finally(() => signal.removeEventListener('abort', abandon));
    return {
      runner: {
        async run(input, context) {
          // A task that comes during a restart waits for the new process.
          for (; ; await changed.next(context.signal)) {
            const life = supervisor.current();
            if (life) return life.runner.run(input, context);
          }
        },
      },
      async probe(probing) {
        const life = supervisor.current();
        if (!life) throw new Error('The program is not running.');
        return life.probe(probing);
      },
      [Symbol.asyncDispose]: () => supervisor.stop(),
    };
  }

  isInstalling(agent: HostedAgent): boolean {
    return this.#installs.has(agent.id);
  }

  /** Asking again while it runs joins the same installation. */
  install(agent: HostedAgent): Promise<void> {
    const running = this.#installs.get(agent.id) ?? this.#install(agent);
    this.#installs.set(agent.id, running);
    this.#host.changes.notify('code');
    return running;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#installs.values());
  }

  /** Not in the temporary folder, which may forbid running programs and is swept while a host runs for days. */
  #commands(): Promise<string> {
    return (this.#commandsWritten ??= writeCommands(join(this.#host.home, 'project-commands')));
  }

  async #install(agent: HostedAgent): Promise<void> {
    try {
      const [project, commands] = await Promise.all([projectOf(agent), this.#commands()]);
      await installPackages({ project, commands, log: agent.log, signal: this.#closing.signal });
    } finally {
      this.#installs.delete(agent.id);
    }
  }

  async #launch(agent: HostedAgent, signal: AbortSignal): Promise<ProjectLife> {
    const project = await projectOf(agent);
    const { folder, kind, missingPackages, spawnsCore } = project;
    if (missingPackages.length > 0) {
      throw new SkepError(
        'packages-missing',
        `The project's packages are not installed (${missingPackages.join(', ')}). Install them in the agent's Code tab, or run "${packageManager(project)} install" in ${folder}.`,
      );
    }
    const [env, commands] = await Promise.all([readSecrets(agent), this.#commands()]);
    const isBusy = (): boolean => agent.engine.load.working > 0;
    const start = async (): Promise<ProjectLife> => {
      const reception = await RECEPTIONS[kind](agent);
      return startLife({ project, commands, env, log: agent.log, signal, reception, isBusy });
    };
    // Bindu's SDK registers with whatever holds its core's port, and most projects leave that at the default.
    return spawnsCore ? this.#corePort.run('', start) : start();
  }
}
