import type { AgentFeature } from '../agent-feature.ts';
import type { Host } from '../host.ts';
import { Guests } from './guests.ts';
import { Projects } from './projects.ts';

/** The agents whose work a program does: projects that the host runs, and guests that their authors run. */
export class CodeAgents implements AsyncDisposable {
  readonly guests: Guests;
  readonly projects: Projects;

  constructor(host: Host) {
    this.guests = new Guests(host);
    this.projects = new Projects(host);
  }

  readonly feature: AgentFeature = (agent, signal) => {
    const { code } = agent.record;
    if (!code) return undefined;
    return code.folder === undefined ? this.guests.attach(agent) : this.projects.attach(agent, signal);
  };

  async [Symbol.asyncDispose](): Promise<void> {
    await this.projects.close();
    await this.guests.close();
  }
}
