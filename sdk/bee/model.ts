import type { TokenUsage } from '../../main/colony/wire.ts';
import { isRecord } from '../../main/a2a/wire.ts';
import type { ToolSchema, Untyped } from './tools.ts';

export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
  result?: unknown;
  error?: string;
}

export interface ModelResponse {
  content: string;
  toolCalls?: ToolCall[];
  usage: TokenUsage;
  stopReason: 'end_turn' | 'tool_use' | 'max_tokens' | 'stop_sequence';
  raw?: unknown;
}

export interface ModelOptions {
  tools?: ToolSchema[];
  stream?: boolean;
  /** The task's, for the caller to pass on to its request. It is not enumerable, so the rest can be spread into a body. */
  signal?: AbortSignal;
  [option: string]: unknown;
}

/** Returns text or a `ModelResponse`. */
export type ModelCaller = (prompt: string, options: ModelOptions) => Untyped;

export type StreamingModelCaller = (
  prompt: string,
  options: ModelOptions,
  onChunk: (text: string) => void,
) => Promise<Partial<ModelResponse> | string>;

/** Fills in what a caller's reply leaves out. */
export function responseOf(reply: unknown): ModelResponse {
  const given: Partial<ModelResponse> = isRecord(reply) ? reply : { content: reply as string };
  const { inputTokens = 0, outputTokens = 0, totalTokens = inputTokens + outputTokens } = given.usage ?? {};
  return {
    ...given,
    content: given.content ?? '',
    usage: { inputTokens, outputTokens, totalTokens },
    stopReason: given.stopReason ?? (given.toolCalls?.length ? 'tool_use' : 'end_turn'),
  };
}
