import { EventEmitter } from 'node:events';
import { messageOf } from '../../main/base/errors.ts';
import { Bee, type BeeEvent } from '../../main/colony/bee/bee.ts';
import { BeeError, ErrorCodes, HandshakeError } from '../../main/colony/errors.ts';
import { checkSpec, loadSpec, specFromEnv } from '../../main/colony/spec-sources.ts';
import type { BeeSpecInput } from '../../main/colony/spec.ts';
import { Handlers, type TaskHandler } from './handlers.ts';
import { defaultLogger, type Logger } from './logger.ts';
import type { ModelCaller, StreamingModelCaller } from './model.ts';
import type { Equipment, SkillDefinition } from './task-context.ts';
import { schemaOf, type ToolDefinition, type ToolFunction, type ToolSchema, type Untyped } from './tools.ts';

export interface BeeAgentOptions {
  logger?: Logger;
  /** Logs each task's input, output and tool calls, and does not reconnect. */
  devMode?: boolean;
}

export interface Joined {
  agentId: string;
  sessionToken: string;
}

export type BeeStatus = 'disconnected' | 'joining' | 'connected' | 'leaving';

interface BeeEvents {
  joined: [Joined];
  disconnected: [{ reason: string }];
  reconnected: [{ agentId: string }];
}

/** A worker that joins a colony and does the tasks that its queen sends. */
export class BeeAgent extends EventEmitter<BeeEvents> {
  readonly #equipment: Equipment;
  readonly #handlers: Handlers;
  #bee?: Bee;
  #transition?: 'joining' | 'leaving';

  static async fromSpec(path: string, { logger, devMode }: BeeAgentOptions = {}): Promise<BeeAgent> {
    return new BeeAgent(await loadSpec(path), logger, devMode);
  }

  static fromEnv({ logger, devMode }: BeeAgentOptions = {}): BeeAgent {
    return new BeeAgent(specFromEnv(), logger, devMode);
  }

  constructor(spec: BeeSpecInput, logger?: Logger, devMode = false) {
    super();
    this.#equipment = {
      tools: new Map(),
      skills: new Map(),
      logger: logger ?? defaultLogger(devMode),
      devMode,
      reportProgress: (taskId, text) => void this.#bee?.reportProgress(taskId, text),
    };
    this.#handlers = new Handlers(checkSpec(spec), this.#equipment);
  }

  get agentId(): string | null {
    return this.#bee?.session?.agentId ?? null;
  }

  get status(): BeeStatus {
    return this.#bee?.session ? 'connected' : (this.#transition ?? 'disconnected');
  }

  /** A second handler for a capability replaces the first. */
  onTask<Input = Untyped, Output = unknown>(capability: string, handler: TaskHandler<Input, Output>): this {
    this.#handlers.byCapability.set(capability, handler);
    return this;
  }

  registerTool<Input = Untyped>(id: string, tool: ToolFunction<Input> | ToolDefinition<Input>): this {
    const definition = typeof tool === 'function' ? { execute: tool } : tool;
    if (typeof definition?.execute !== 'function') {
      const message = `The tool ${id} cannot be called. Give a function, or an object with execute().`;
      throw new BeeError(message, ErrorCodes.ERR_VALIDATION);
    }
    this.#equipment.tools.set(id, definition);
    return this;
  }

  getToolSchemas(): ToolSchema[] {
    return [...this.#equipment.tools].map(([id, tool]) => schemaOf(id, tool));
  }

  defineSkill(id: string, skill: SkillDefinition): this {
    this.#equipment.skills.set(id, skill);
    return this;
  }

  setModelCaller(caller: ModelCaller): this {
    this.#equipment.modelCaller = caller;
    return this;
  }

  setStreamingModelCaller(caller: StreamingModelCaller): this {
    this.#equipment.streamingModelCaller = caller;
    return this;
  }

  /** Rejects, with nothing left open, if the first handshake fails. After that the bee reconnects by itself. */
  async join(queenUrl: string, token: string): Promise<Joined> {
    if (this.status !== 'disconnected') throw new HandshakeError(`The bee is ${this.status}. Leave first.`);
    const { logger, devMode } = this.#equipment;
    // A project that Skep supervises joins the queen that Skep keeps for it, whatever its code names.
    const { SKEP_QUEEN_URL, SKEP_QUEEN_TOKEN } = process.env;
    const target = SKEP_QUEEN_URL
      ? { queenUrl: SKEP_QUEEN_URL, token: SKEP_QUEEN_TOKEN }
      : { queenUrl, token };
    if (!target.token) throw new HandshakeError("The colony's token is missing. Pass it to join().");
    const previous = this.#bee;
    const bee = new Bee({
      ...target,
      token: target.token,
      worker: this.#handlers,
      log: logger,
      reconnects: !devMode,
      onEvent: (event) => this.#announce(event),
    });
    this.#bee = bee;
    return this.#during('joining', async () => {
      try {
        await previous?.close();
        const { agentId, sessionToken } = await bee.join();
        return { agentId, sessionToken };
      } catch (error) {
        await bee.close();
        throw error;
      }
    });
  }

  /** Tells the queen, finishes the open tasks and closes. During an outage it ends the reconnecting. */
  leave(): Promise<void> {
    return this.#during('leaving', async () => this.#bee?.leave({ drain: true }));
  }

  /** Closes at once. Open tasks fail, and the queen is not told. */
  async close(): Promise<void> {
    await this.#bee?.close();
  }

  async #during<Result>(transition: 'joining' | 'leaving', work: () => Promise<Result>): Promise<Result> {
    this.#transition = transition;
    try {
      return await work();
    } finally {
      if (this.#transition === transition) this.#transition = undefined;
    }
  }

  /** A listener that throws must not end the heartbeats. */
  #announce(event: BeeEvent): void {
    try {
      if (event.type === 'disconnected') {
        this.#transition = undefined;
        this.emit(event.type, { reason: event.reason });
        return;
      }
      const { agentId, sessionToken } = event.session;
      if (event.type === 'joined') this.emit(event.type, { agentId, sessionToken });
      else this.emit(event.type, { agentId });
    } catch (error) {
      this.#equipment.logger.error(`A listener for "${event.type}" threw: ${messageOf(error)}`);
    }
  }
}
