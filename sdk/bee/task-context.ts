import { inspect } from 'node:util';
import { messageOf } from '../../main/base/errors.ts';
import { BeeError, ErrorCodes } from '../../main/colony/errors.ts';
import type { Assignment, TokenUsage } from '../../main/colony/wire.ts';
import { childLogger, type Logger } from './logger.ts';
import { responseOf } from './model.ts';
import type { ModelCaller, ModelOptions, ModelResponse, StreamingModelCaller, ToolCall } from './model.ts';
import { callTool, schemaOf, type ToolDefinition, type Untyped } from './tools.ts';

export interface SkillDefinition {
  handler?: (input: Untyped, context: TaskContext) => unknown;
  prompt?: string;
  description?: string;
}

export interface TaskMetadata {
  toolsInvoked: string[];
  /** The number of model calls. */
  iterationsCount: number;
  tokenUsage: TokenUsage;
}

/** What an agent lends to each of its tasks. */
export interface Equipment {
  tools: Map<string, ToolDefinition>;
  skills: Map<string, SkillDefinition>;
  modelCaller?: ModelCaller;
  streamingModelCaller?: StreamingModelCaller;
  logger: Logger;
  devMode: boolean;
  reportProgress(taskId: string, text: string): void;
}

/** Starts from what the earlier steps of a plan left, and goes on to the next. */
export class SharedState extends Map<string, Untyped> {
  toJSON(): Record<string, unknown> {
    return Object.fromEntries(this);
  }
}

/** One attempt at one task. Its methods are bound, so a handler can destructure it. */
export class TaskContext<Input = Untyped> {
  readonly taskId: string;
  readonly capability: string;
  readonly input: Input;
  /** Fires at the deadline, on a cancel, and when the queen hangs up. */
  readonly signal: AbortSignal;
  readonly state: SharedState;
  readonly logger: Logger;
  readonly tools: Record<string, (input?: unknown) => Promise<Untyped>>;
  readonly #equipment: Equipment;
  readonly #metadata: TaskMetadata = {
    toolsInvoked: [],
    iterationsCount: 0,
    tokenUsage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 },
  };

  constructor(
    { taskId, capability, input, sharedState }: Assignment,
    signal: AbortSignal,
    equipment: Equipment,
  ) {
    this.taskId = taskId;
    this.capability = capability;
    this.input = input as Input;
    this.signal = signal;
    this.state = new SharedState(Object.entries(sharedState));
    this.logger = childLogger(equipment.logger, taskId);
    this.tools = Object.fromEntries(
      [...equipment.tools].map(([id, tool]) => [id, (toolInput) => this.#useTool(id, tool, toolInput)]),
    );
    this.#equipment = equipment;
  }

  /** Returns whatever the model caller returns. */
  readonly callModel = async (prompt: string, options: ModelOptions = {}): Promise<Untyped> => {
    const { modelCaller } = this.#equipment;
    if (!modelCaller) throw new BeeError('This bee has no model. Give it one with setModelCaller().');
    const reply: unknown = await modelCaller(prompt, this.#withSignal(options));
    this.#count(responseOf(reply));
    return reply;
  };

  /** One model call, then the tool calls that it asked for. With no `toolIds`, every tool is offered. */
  readonly callModelWithTools = async (
    prompt: string,
    toolIds: string[] = [],
    options: ModelOptions = {},
  ): Promise<ModelResponse> => {
    const { tools } = this.#equipment;
    const unknown = toolIds.find((id) => !tools.has(id));
    if (unknown !== undefined) throw missing('tool', unknown, 'registerTool');
    const offered = new Map([...tools].filter(([id]) => toolIds.length === 0 || toolIds.includes(id)));
    const schemas = [...offered].map(([id, tool]) => schemaOf(id, tool));
    const response = responseOf(await this.callModel(prompt, { ...options, tools: schemas }));
    if (response.stopReason !== 'tool_use' || !response.toolCalls) return response;
    const answer = async (call: ToolCall): Promise<ToolCall> => {
      const tool = offered.get(call.name);
      if (!tool) return { ...call, error: `The tool ${call.name} was not offered.` };
      return this.#useTool(call.name, tool, call.input).then(
        (result) => ({ ...call, result }),
        (error) => ({ ...call, error: messageOf(error) }),
      );
    };
    return { ...response, toolCalls: await Promise.all(response.toolCalls.map(answer)) };
  };

  /** Without a streaming caller, the plain caller's reply comes as one chunk. */
  readonly streamModel = async (
    prompt: string,
    onChunk: (text: string) => void,
    options: ModelOptions = {},
  ): Promise<ModelResponse> => {
    const { streamingModelCaller } = this.#equipment;
    if (streamingModelCaller) {
      const reply = await streamingModelCaller(
        prompt,
        this.#withSignal({ ...options, stream: true }),
        onChunk,
      );
      return this.#count(responseOf(reply));
    }
    const response = responseOf(await this.callModel(prompt, options));
    onChunk(response.content);
    return response;
  };

  /** Skep's queen shows it on the task. */
  readonly progress = (percent: number, message = ''): void => {
    const text = `${Math.round(percent)}% ${message}`.trim();
    this.logger.debug(text);
    if (!this.signal.aborted) this.#equipment.reportProgress(this.taskId, text);
  };

  /** The handler's result; for a skill without one, its prompt or else its description. */
  readonly activateSkill = async (id: string, input?: unknown): Promise<Untyped> => {
    const skill = this.#equipment.skills.get(id);
    if (!skill) throw missing('skill', id, 'defineSkill');
    return skill.handler ? await skill.handler(input, this) : (skill.prompt ?? skill.description ?? '');
  };

  readonly getMetadata = (): TaskMetadata => structuredClone(this.#metadata);

  async #useTool(id: string, tool: ToolDefinition, input: unknown): Promise<unknown> {
    this.signal.throwIfAborted();
    this.#metadata.toolsInvoked.push(id);
    const output = await callTool(id, tool, input);
    if (this.#equipment.devMode) this.logger.debug(`Tool ${id}: ${inFull(input)} -> ${inFull(output)}`);
    return output;
  }

  #withSignal(options: ModelOptions): ModelOptions {
    this.signal.throwIfAborted();
    return options.signal ? options : Object.defineProperty({ ...options }, 'signal', { value: this.signal });
  }

  #count(response: ModelResponse): ModelResponse {
    const { tokenUsage } = this.#metadata;
    this.#metadata.iterationsCount += 1;
    for (const kind of ['inputTokens', 'outputTokens', 'totalTokens'] as const)
      tokenUsage[kind] += response.usage[kind];
    return response;
  }
}

export function inFull(value: unknown): string {
  return inspect(value, { depth: null, breakLength: Infinity, maxStringLength: null, maxArrayLength: null });
}

function missing(kind: string, id: string, method: string): BeeError {
  return new BeeError(`There is no ${kind} "${id}". Add it with ${method}().`, ErrorCodes.ERR_VALIDATION);
}
