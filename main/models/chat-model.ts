import type { OpenAIClient } from '@langchain/openai';
import type { RunContext } from '../tasks/runner.ts';
import type { Usage } from '../tasks/task.ts';
import { type Endpoint, clientOptions } from './endpoint.ts';
import { fetchEvents } from './events.ts';
import { CONTEXT_REMEDY, ModelError, explainFailure } from './failure.ts';
import type { ChatMessage, Completion, CompletionRequest, Model } from './model.ts';
import { Reply } from './reply.ts';
import { withRetries } from './retry.ts';
import { estimatePromptTokens, estimateTokens } from './tokens.ts';

/** US dollars per million tokens, which is also millionths of a dollar per token. */
export interface Price {
  input: number;
  output: number;
}

const LONG_ANSWER_TOKENS = 4_000;

export interface Meter {
  /** Throws when no more may be spent. The call's likely cost is held against the cap until the result is disposed. */
  admit(listedMicroUsd: number | undefined, signal?: AbortSignal): Promise<Disposable | undefined>;
  record(usage: Usage): Promise<void>;
}

export interface ChatModelOptions extends Endpoint {
  model: string;
  temperature?: number;
  contextTokens?: number;
  price?: Price;
  meter?: Meter;
}

export function createChatModel(options: ChatModelOptions): Model {
  return {
    label: options.model,
    contextTokens: options.contextTokens,
    async complete(request, context) {
      const ask = (asked: CompletionRequest): Promise<Completion> =>
        withRetries(() => callOnce(options, asked, context), context);
      try {
        return await ask(request);
      } catch (error) {
        if (!request.jsonSchema || !mayBeSchemaMode(error)) throw error;
        context.emit({ type: 'progress', text: 'The model failed in schema mode. Asking again without it.' });
        return ask(withSchemaInPrompt(request));
      }
    },
  };
}

/** Some servers refuse `response_format`, and some models answer nothing under it. */
function mayBeSchemaMode(error: unknown): boolean {
  return (
    error instanceof ModelError && (error.code === 'model-empty' || [400, 422].includes(error.status ?? 0))
  );
}

function withSchemaInPrompt({ jsonSchema, messages, ...rest }: CompletionRequest): CompletionRequest {
  const demand = `\n\nAnswer with JSON alone, matching this schema:\n${JSON.stringify(jsonSchema)}`;
  const last = messages.findLast(({ role }) => role === 'user');
  return {
    ...rest,
    messages: messages.map((each) => (each === last ? { ...each, content: each.content + demand } : each)),
  };
}

async function callOnce(
  options: ChatModelOptions,
  request: CompletionRequest,
  { signal, emit }: RunContext,
): Promise<Completion> {
  refuseOverContext(options, request);
  using _hold = await options.meter?.admit(likelyCost(request, options.price), signal);
  const startedAt = performance.now();
  const reply = new Reply(request.onText);
  let failure: ModelError | undefined;
  try {
    const chunks = await openStream(options, request, signal, () => (reply.done = true));
    for await (const chunk of chunks) reply.add(chunk);
    reply.end();
    failure = faultIn(reply, options.model);
  } catch (error) {
    failure = explainFailure(error, options);
    // Text that the caller has already seen cannot be taken back.
    if (reply.text && request.onText) failure.transient = false;
  }

  const usage = usageOf(reply, request, options.price);
  if (reply.started) await options.meter?.record(usage);
  signal.throwIfAborted();
  emit({
    type: 'step',
    kind: 'model',
    name: options.model,
    durationMs: Math.round(performance.now() - startedAt),
    ...(reply.started && { usage }),
    ...(failure && { error: failure.message }),
  });
  if (failure) throw failure;
  return { text: reply.text, toolCalls: reply.toolCalls, usage };
}

/** Ollama cuts a long prompt without a word, so the check cannot be left to the server. */
function refuseOverContext({ model, contextTokens }: ChatModelOptions, request: CompletionRequest): void {
  const needed = estimatePromptTokens(request);
  if (contextTokens === undefined || needed < contextTokens) return;
  throw new ModelError(
    'model-context',
    `The prompt takes about ${needed} tokens and ${model} holds ${contextTokens}. ${CONTEXT_REMEDY}`,
  );
}

/**
 * Takes the provider's own chunks: LangChain's `stream()` loses a finish reason that comes without a
 * delta, and would copy every prompt to LangSmith wherever that is set up in the environment.
 */
async function openStream(
  options: ChatModelOptions,
  { messages, tools, jsonSchema, maxTokens }: CompletionRequest,
  signal: AbortSignal,
  onDone: () => void,
): Promise<AsyncIterable<OpenAIClient.ChatCompletionChunk>> {
  const { ChatOpenAICompletions } = await import('@langchain/openai');
  const { model, temperature } = options;
  const client = clientOptions(options, fetchEvents(onDone));
  const chat = new ChatOpenAICompletions({ ...client, model, temperature, maxTokens });
  return chat.completionWithRetry(
    {
      ...chat.invocationParams({
        tools: tools?.map(({ name, description, parameters }) => ({
          type: 'function',
          function: { name, description, parameters },
        })),
        response_format: jsonSchema && {
          type: 'json_schema',
          json_schema: { name: 'answer', schema: jsonSchema },
        },
      }),
      messages: messages.map(toWire),
      stream: true,
      stream_options: { include_usage: true },
    },
    { signal },
  );
}

function toWire(message: ChatMessage): OpenAIClient.ChatCompletionMessageParam {
  const { content } = message;
  if (message.role === 'tool') return { role: 'tool', content, tool_call_id: message.toolCallId };
  if (message.role !== 'assistant' || !message.toolCalls?.length) return { role: message.role, content };
  const calls = message.toolCalls.map(({ id, ...call }) => ({
    id,
    type: 'function' as const,
    function: call,
  }));
  return { role: 'assistant', content, tool_calls: calls };
}

function faultIn(reply: Reply, model: string): ModelError | undefined {
  const remedy = 'Try again, or choose another model.';
  if (reply.refusal || reply.finishReason === 'content_filter') {
    const reason = reply.refusal || 'its content filter stopped the answer.';
    return new ModelError('model-refused', `${model} declined: ${reason} Reword the request.`);
  }
  if (reply.finishReason === 'length') {
    const when = reply.text ? 'in the middle of its answer' : 'before it began to answer';
    const message = `${model} ran out of tokens ${when}. Ask for less, or use a model with a larger context.`;
    return new ModelError('model-cut-off', message);
  }
  if (!(reply.finishReason || reply.done) || reply.finishReason === 'error') {
    return new ModelError('model-cut-off', `The answer of ${model} broke off before its end. ${remedy}`);
  }
  if (!reply.text && reply.toolCalls.length === 0) {
    return new ModelError('model-empty', `${model} gave an empty answer. ${remedy}`);
  }
  return undefined;
}

function likelyCost(request: CompletionRequest, price?: Price): number | undefined {
  const { maxTokens = LONG_ANSWER_TOKENS } = request;
  return price && estimatePromptTokens(request) * price.input + maxTokens * price.output;
}

/** A stream that ends early carries no count, so it is estimated and still counts towards the cap. */
function usageOf({ usage, text }: Reply, request: CompletionRequest, price?: Price): Usage {
  const inputTokens = usage?.prompt_tokens ?? estimatePromptTokens(request);
  const outputTokens = usage?.completion_tokens ?? estimateTokens(text);
  const listed = price && inputTokens * price.input + outputTokens * price.output;
  const cost = typeof usage?.cost === 'number' ? usage.cost * 1e6 : listed;
  return { inputTokens, outputTokens, ...(cost !== undefined && { costMicroUsd: Math.round(cost) }) };
}
