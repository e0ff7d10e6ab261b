import type { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { describeModel, firstChatModel, listModels } from './catalog.ts';
import { createChatModel } from './chat-model.ts';
import { type Endpoint, apiKeySchema, endpointUrlSchema } from './endpoint.ts';
import type { Model } from './model.ts';
import { OPENROUTER } from './presets.ts';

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

/** The model that the variables name. It needs neither a database nor a keychain. */
export async function modelFromEnvironment(env: NodeJS.ProcessEnv): Promise<Model | undefined> {
  const endpoint = endpointFromEnvironment(env);
  if (!endpoint) return undefined;
  const list = listModels(endpoint);
  const { id, contextTokens, price } = endpoint.model
    ? await describeModel(list, endpoint.model)
    : firstChatModel(await list);
  return createChatModel({ ...endpoint, model: id, contextTokens, price });
}
