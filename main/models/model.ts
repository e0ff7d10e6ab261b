import type { RunContext } from '../tasks/runner.ts';
import type { Usage } from '../tasks/task.ts';

export type JsonSchema = Record<string, unknown>;

export interface ToolDefinition {
  name: string;
  description: string;
  parameters: JsonSchema;
}

export interface ToolCall {
  id: string;
  name: string;
  /** JSON as the model wrote it, so it may be malformed. */
  arguments: string;
}

export type ChatMessage =
  | { role: 'system' | 'user'; content: string }
  | { role: 'assistant'; content: string; toolCalls?: ToolCall[] }
  | { role: 'tool'; content: string; toolCallId: string };

export interface CompletionRequest {
  messages: ChatMessage[];
  /** Asks for JSON of this shape. Not every server enforces it, so check the answer. */
  jsonSchema?: JsonSchema;
  tools?: ToolDefinition[];
  /** A reasoning model spends part of this before it answers. */
  maxTokens?: number;
  /** Receives the answer as it is written, without the reasoning. */
  onText?: (text: string) => void;
}

export interface Completion {
  text: string;
  toolCalls: ToolCall[];
  usage: Usage;
}

/** The `code` of the `SkepError` that a failed completion throws. */
export type ModelErrorCode =
  | 'model-unreachable'
  | 'model-refused'
  | 'model-failed'
  | 'model-empty'
  | 'model-cut-off'
  | 'model-context'
  | 'spending-cap';

export interface Model {
  label: string;
  /** How many tokens the prompt and the answer may take together, where that is known. */
  contextTokens?: number;
  /** Retries passing faults and reports each call and wait. An empty or cut-off answer is an error. */
  complete(request: CompletionRequest, context: RunContext): Promise<Completion>;
}
