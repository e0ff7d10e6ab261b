import type { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { type ModelInfo, listModels } from './catalog.ts';
import { createChatModel } from './chat-model.ts';
import { type Endpoint, apiKeySchema, endpointUrlSchema } from './endpoint.ts';
import type { Model } from './model.ts';

export const OPENROUTER = {
  url: 'https://openrouter.ai/api/v1',
  model: 'openai/gpt-oss-120b',
  temperature: 0.3,
} as const;

export interface EnvironmentEndpoint extends Endpoint {
  model?: string;
  temperature?: number;
}

export function modelsAreOff(env: NodeJS.ProcessEnv): boolean {
  return env.SKEP_MODEL?.trim() === 'none';
}

export function endpointFromEnvironment(env: NodeJS.ProcessEnv): EnvironmentEndpoint | undefined {
  if (modelsAreOff(env)) return undefined;
  const read = (name: string, schema: z.ZodType<string>): string | undefined => {
    if (!env[name]?.trim()) return undefined;
    const { data, error } = schema.safeParse(env[name]);
    if (error) throw new SkepError('model-setting', `${name} is not usable. ${error.issues[0]?.message}`);
    return data;
  };
  const model = env.SKEP_MODEL?.trim() || undefined;
  const url = read('SKEP_MODEL_URL', endpointUrlSchema);
  const routerKey = !url || url === OPENROUTER.url ? read('OPENROUTER_API_KEY', apiKeySchema) : undefined;
  if (routerKey) return { ...OPENROUTER, key: routerKey, model: model ?? OPENROUTER.model };
  if (url) return { url, key: read('SKEP_MODEL_KEY', apiKeySchema), model };
  if (!model) return undefined;
  throw new SkepError(
    'model-setting',
    `SKEP_MODEL names ${model}, but nothing says where it runs. Set SKEP_MODEL_URL or OPENROUTER_API_KEY too.`,
  );
}

/** What the list says of `model`, or with none named, of the first model that can chat. */
export async function describeModel(list: Promise<ModelInfo[]>, model?: string): Promise<ModelInfo> {
  if (model) {
    // A server without a list can still complete, and a dead one fails at the first call.
    const models = await list.catch(() => []);
    const listed = models.find(({ id }) => id === model || id === `${model}:latest`);
    return { embedding: false, ...listed, id: model };
  }
  const first = (await list).find(({ embedding }) => !embedding);
  if (first) return first;
  throw new SkepError('model-setting', 'The model server lists no chat model. Load one, or set SKEP_MODEL.');
}

/** The model that the variables name. It needs neither a database nor a keychain. */
export async function modelFromEnvironment(env: NodeJS.ProcessEnv): Promise<Model | undefined> {
  const endpoint = endpointFromEnvironment(env);
  if (!endpoint) return undefined;
  const { id, contextTokens, price } = await describeModel(listModels(endpoint), endpoint.model);
  return createChatModel({ ...endpoint, model: id, contextTokens, price });
}
