import { randomBytes } from 'node:crypto';
import { SkepError } from '../../base/errors.ts';
import { KeyedLock } from '../../base/keyed-lock.ts';
import type { CallbackProgram } from '../../code/callback-program.ts';
import type { Declaration } from '../../code/declaration.ts';
import type { Registrar, Registry } from '../../code/registry.ts';
import type { Attachment } from '../agent-feature.ts';
import type { Host } from '../host.ts';
import type { HostedAgent } from '../hosted-agent.ts';

/** What a program needs to register. The control API hands it out, so only the host's owner can get one. */
export interface Invitation {
  address: string;
  token: string;
  /** The host lives inside another guest, and ends with it. */
  embedded: boolean;
}

/** Agents whose programs are started outside Skep, and register with it. */
export class Guests implements Registrar {
  embedded = false;
  readonly #host: Host;
  readonly #programs = new Map<string, CallbackProgram>();
  readonly #token = randomBytes(32).toString('base64url');
  readonly #claims = new KeyedLock();
  #registry?: Promise<Registry>;

  constructor(host: Host) {
    this.#host = host;
  }

  async invite(): Promise<Invitation> {
    this.#registry ??= import('../../code/registry.ts').then(({ serveRegistry }) =>
      serveRegistry(this, this.#token),
    );
    return { address: (await this.#registry).address, token: this.#token, embedded: this.embedded };
  }

  attach(agent: HostedAgent): Attachment {
    const program = this.#programs.get(agent.id);
    if (program) return { runner: program.runner, probe: (signal) => program.probe(signal) };
    throw new SkepError(
      'program-absent',
      `${agent.record.name} is served by a program outside Skep. Start that program, and it joins by itself.`,
    );
  }

  /** The same author and name are the same agent every time, even after it was removed. */
  register(declaration: Declaration): ReturnType<Registrar['register']> {
    const { author, name } = declaration;
    const claim = JSON.stringify([author, name]);
    return this.#claims.run(claim, async () => {
      const { linkProgram, refuseIfAlive } = await import('./link.ts');
      const agent = await this.#host.agents.findOrAdd(({ code }) => code?.claim === claim, {
        name,
        author,
        skills: [],
        code: { claim },
      });
      await refuseIfAlive(agent, this.#programs.get(agent.id));
      await this.unregister(agent.id);
      this.#programs.set(agent.id, await linkProgram(agent, declaration));
      // Not remembered for the next launch: it is the program that brings the agent back.
      await agent.start().catch((error: unknown) => {
        this.#release(agent.id);
        throw error;
      });
      return { agentId: agent.id, did: agent.record.did, agentUrl: agent.url };
    });
  }

  knows(agentId: string): boolean {
    return this.#programs.has(agentId);
  }

  async unregister(agentId: string): Promise<void> {
    const { agents } = this.#host;
    const agent = agents.find(agentId);
    if (agent) await agents.stop(agent);
    this.#release(agentId);
  }

  async close(): Promise<void> {
    await (await this.#registry)?.close();
    for (const agentId of this.#programs.keys()) this.#release(agentId);
  }

  #release(agentId: string): void {
    this.#programs.get(agentId)?.[Symbol.dispose]();
    this.#programs.delete(agentId);
  }
}
