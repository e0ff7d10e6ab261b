import type { OpenAIClient } from '@langchain/openai';
import type { ToolCall } from './model.ts';
import { ReasoningFilter } from './reasoning.ts';

/** `cost` is OpenRouter's addition, in US dollars. */
type ReportedUsage = OpenAIClient.CompletionUsage & { cost?: number };

interface Choice extends Partial<OpenAIClient.ChatCompletionChunk.Choice> {
  /** The whole answer, from a server that does not stream. */
  message?: OpenAIClient.ChatCompletionChunk.Choice.Delta;
  /** OpenRouter may report a failure on the choice. */
  error?: { message?: string };
}

/** A streamed answer, put together chunk by chunk. */
export class Reply {
  text = '';
  refusal = '';
  finishReason?: string;
  usage?: ReportedUsage;
  /** Whether the server has sent anything, and so may charge for the call. */
  started = false;
  /** Whether the server marked the end of its events. Some give no finish reason. */
  done = false;
  readonly #calls = new Map<number | string, ToolCall>();
  readonly #filter = new ReasoningFilter();
  readonly #onText?: (text: string) => void;

  constructor(onText?: (text: string) => void) {
    this.#onText = onText;
  }

  get toolCalls(): ToolCall[] {
    return [...this.#calls.values()];
  }

  add(chunk: Partial<OpenAIClient.ChatCompletionChunk>): void {
    this.started = true;
    this.usage = chunk.usage ?? this.usage;
    const choice: Choice = chunk.choices?.[0] ?? {};
    if (choice.error) throw new Error(choice.error.message);
    this.finishReason = choice.finish_reason ?? this.finishReason;
    const { refusal, content, tool_calls } = choice.delta ?? choice.message ?? {};
    this.refusal += refusal ?? '';
    this.#write(this.#filter.push(content ?? ''));
    for (const piece of tool_calls ?? []) this.#addCallPiece(piece);
  }

  end(): void {
    this.#write(this.#filter.end());
  }

  #write(text: string): void {
    if (!text) return;
    this.text += text;
    this.#onText?.(text);
  }

  #addCallPiece(piece: OpenAIClient.ChatCompletionChunk.Choice.Delta.ToolCall): void {
    // Some servers send each call whole, with an id and no index.
    const key = piece.index ?? piece.id;
    const call = this.#calls.get(key) ?? { id: piece.id || `call_${key}`, name: '', arguments: '' };
    call.name ||= piece.function?.name ?? '';
    call.arguments += piece.function?.arguments ?? '';
    this.#calls.set(key, call);
  }
}
