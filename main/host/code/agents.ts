import { join } from 'node:path';
import { privateFolder } from '../../bindu/private-folder.ts';
import { writeCommands } from '../../code/project-process.ts';
import type { AgentFeature } from '../agent-feature.ts';
import { Guests } from './guests.ts';
import { Projects } from './projects.ts';
import type { Host } from '../host.ts';

/** Private to this user, and gone when the host closes. */
export interface Workspace {
  sockets: string;
  commands: string;
}

/** The agents whose work a program does: projects that the host runs, and guests that their authors run. */
export class CodeAgents implements AsyncDisposable {
  readonly guests: Guests;
  readonly projects: Projects;
  readonly #resources = new AsyncDisposableStack();
  #workspace?: Promise<Workspace>;

  constructor(host: Host) {
    const workspace = (): Promise<Workspace> => (this.#workspace ??= this.#openWorkspace());
    this.guests = new Guests(host, workspace);
    this.projects = new Projects(host, workspace);
  }

  readonly feature: AgentFeature = (agent, signal) => {
    const { code } = agent.record;
    if (!code) return undefined;
    return code.folder === undefined ? this.guests.attach(agent) : this.projects.attach(agent, signal);
  };

  async [Symbol.asyncDispose](): Promise<void> {
    await this.projects.close();
    await this.guests.close();
    await this.#resources.disposeAsync();
  }

  async #openWorkspace(): Promise<Workspace> {
    const { path } = this.#resources.adopt(await privateFolder(), (folder) => folder.remove());
    return { sockets: path, commands: await writeCommands(join(path, 'bin')) };
  }
}
