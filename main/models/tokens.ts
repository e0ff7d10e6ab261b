import type { CompletionRequest } from './model.ts';

const BYTES_PER_TOKEN = 3.5;
const TOKENS_PER_MESSAGE = 4;

/** Errs high for English prose. Counting bytes also suits Chinese, at about one token a character. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function estimatePromptTokens({ messages, tools }: CompletionRequest): number {
  const texts = messages.flatMap((message) => [
    message.content,
    ...(message.role === 'assistant' ? (message.toolCalls ?? []).map((call) => call.arguments) : []),
  ]);
  if (tools?.length) texts.push(JSON.stringify(tools));
  return texts.reduce((sum, text) => sum + estimateTokens(text), messages.length * TOKENS_PER_MESSAGE);
}

/** The longest start of `text` that takes at most `tokens`, ending on a whole character. */
export function headOf(text: string, tokens: number): string {
  const room = new Uint8Array(Math.max(0, Math.floor(tokens * BYTES_PER_TOKEN)));
  return text.slice(0, new TextEncoder().encodeInto(text, room).read);
}
