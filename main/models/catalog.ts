import { z } from 'zod';
import type { Price } from './chat-model.ts';
import type { Endpoint } from './endpoint.ts';
import { ModelError, explainFailure } from './failure.ts';

const LIST_TIMEOUT_MS = 10_000;
/** Ollama's smallest default, whatever the model could hold. */
const OLLAMA_CONTEXT_TOKENS = 4096;

export interface ModelInfo {
  id: string;
  /** Judged by the name, as model lists do not say. */
  embedding: boolean;
  contextTokens?: number;
  price?: Price;
}

const size = z.number().int().positive().optional().catch(undefined);
const perMillion = z.coerce
  .number()
  .nonnegative()
  .transform((perToken) => Number((perToken * 1e6).toPrecision(12)));

const listSchema = z.object({
  data: z
    .array(
      z.object({
        id: z.string(),
        owned_by: z.string().optional().catch(undefined),
        // OpenRouter, vLLM and llama.cpp each have their own name for the context size.
        context_length: size,
        max_model_len: size,
        meta: z.object({ n_ctx: size }).optional().catch(undefined),
        pricing: z.object({ prompt: perMillion, completion: perMillion }).optional().catch(undefined),
      }),
    )
    // Ollama with no models says null.
    .nullable(),
});

const ollamaRunningSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: size })),
});

export async function listModels(endpoint: Endpoint, timeoutMs = LIST_TIMEOUT_MS): Promise<ModelInfo[]> {
  const signal = AbortSignal.timeout(timeoutMs);
  const list = listSchema.safeParse(await getJson(`${endpoint.url}/models`, endpoint, signal));
  if (!list.success) {
    const remedy = 'Give the address of an OpenAI-compatible API, which usually ends in /v1.';
    throw new ModelError('model-failed', `${endpoint.url} has no model list. ${remedy}`);
  }
  const entries = list.data.data ?? [];
  // Ollama names its own registry's "library" as the owner.
  const isOllama = entries.some((entry) => entry.owned_by === 'library');
  const running = isOllama ? await runningInOllama(endpoint, signal) : undefined;
  return entries.map(({ id, pricing, ...entry }) => ({
    id,
    embedding: /embed|minilm|\b(bge|e5|gte)\b/i.test(id),
    contextTokens: running
      ? (running.get(id) ?? OLLAMA_CONTEXT_TOKENS)
      : (entry.context_length ?? entry.max_model_len ?? entry.meta?.n_ctx),
    price: pricing && { input: pricing.prompt, output: pricing.completion },
  }));
}

/** A server without a list can still complete, and a dead one fails at the first call. */
export async function describeModel(list: Promise<ModelInfo[]>, model: string): Promise<ModelInfo> {
  const models = await list.catch(() => []);
  const listed = models.find(({ id }) => id === model || id === `${model}:latest`);
  return { embedding: false, ...listed, id: model };
}

export function firstChatModel(models: ModelInfo[]): ModelInfo {
  const first = models.find(({ embedding }) => !embedding);
  if (first) return first;
  throw new ModelError('model-failed', 'The model server lists no chat model. Load one, or set SKEP_MODEL.');
}

/** Only a loaded model shows the context that Ollama really gives it. */
async function runningInOllama(
  endpoint: Endpoint,
  signal: AbortSignal,
): Promise<Map<string, number | undefined>> {
  const answer = await getJson(new URL('api/ps', endpoint.url).href, endpoint, signal).catch(() => undefined);
  const models = ollamaRunningSchema.safeParse(answer).data?.models ?? [];
  return new Map(models.map((model) => [model.name, model.context_length]));
}

async function getJson(url: string, endpoint: Endpoint, signal: AbortSignal): Promise<unknown> {
  try {
    const headers = endpoint.key ? { authorization: `Bearer ${endpoint.key}` } : undefined;
    const response = await fetch(url, { headers, signal });
    const body: unknown = await response.json().catch(() => undefined);
    if (response.ok) return body;
    const said = z.object({ error: z.object({ message: z.string() }) }).safeParse(body).data?.error.message;
    const { status, statusText } = response;
    throw Object.assign(new Error(`${status} ${said ?? statusText}`), { status });
  } catch (error) {
    throw explainFailure(error, endpoint);
  }
}
