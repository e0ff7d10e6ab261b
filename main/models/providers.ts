import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import type { Vault } from '../identity/vault.ts';
import type { Database } from '../storage/database.ts';
import { type ListSetting, listSetting } from '../storage/list-setting.ts';
import { type ModelInfo, listModels } from './catalog.ts';
import { type Endpoint, apiKeySchema, endpointUrlSchema } from './endpoint.ts';
import type { ModelRef } from './settings.ts';

export const ENVIRONMENT_PROVIDER_ID = 'environment';
const LIST_LIFETIME_MS = 60_000;

export const newProviderSchema = z.object({
  name: z.string().trim().min(1).max(60),
  url: endpointUrlSchema,
  key: apiKeySchema.optional(),
});
export type NewProvider = z.infer<typeof newProviderSchema>;

/** What the owner says of a model. It outranks the provider's list. */
export const modelFactsSchema = z.object({
  contextTokens: z.number().int().min(256).optional(),
  price: z.object({ input: z.number().min(0), output: z.number().min(0) }).optional(),
});
export type ModelFacts = z.infer<typeof modelFactsSchema>;

const providerSchema = z.object({ id: z.string(), name: z.string(), url: z.string(), hasKey: z.boolean() });
export type Provider = z.infer<typeof providerSchema>;

const storedFactsSchema = z.object({ id: z.string(), facts: modelFactsSchema });

/** The owner's model servers. An address never changes, so a stored key cannot be sent anywhere new. */
export class Providers {
  readonly #stored: ListSetting<Provider>;
  readonly #facts: ListSetting<z.infer<typeof storedFactsSchema>>;
  readonly #vault: Vault;
  readonly #environment?: Endpoint;
  readonly #lists = new Map<string, { expiresAt: number; models: Promise<ModelInfo[]> }>();

  constructor(database: Database, vault: Vault, environment?: Endpoint) {
    this.#stored = listSetting(database, 'models.providers', providerSchema);
    this.#facts = listSetting(database, 'models.facts', storedFactsSchema);
    this.#vault = vault;
    this.#environment = environment;
  }

  async list(): Promise<Provider[]> {
    const stored = await this.#stored.get();
    if (!this.#environment) return stored;
    const { url, key } = this.#environment;
    return [{ id: ENVIRONMENT_PROVIDER_ID, name: new URL(url).host, url, hasKey: Boolean(key) }, ...stored];
  }

  async add({ name, url, key }: NewProvider): Promise<Provider> {
    return this.#save({ id: randomUUID(), name, url, hasKey: false }, key);
  }

  async replaceKey(id: string, key: string): Promise<void> {
    await this.#save(await this.#find(id), key);
    this.forgetModels(id);
  }

  async remove(id: string): Promise<void> {
    if ((await this.#find(id)).hasKey) await this.#vault.delete(keyName(id));
    await this.#stored.remove(id);
    this.forgetModels(id);
  }

  async endpoint(id: string): Promise<Endpoint> {
    if (id === ENVIRONMENT_PROVIDER_ID && this.#environment) return this.#environment;
    const { name, url, hasKey } = await this.#find(id);
    const key = hasKey ? await this.#vault.get(keyName(id)) : undefined;
    if (hasKey && !key)
      throw new SkepError('no-key', `The key for ${name} is gone. Enter it again in Settings.`);
    return { url, key };
  }

  /** Tasks share a recent list, so that each does not ask again. */
  models(id: string): Promise<ModelInfo[]> {
    const recent = this.#lists.get(id);
    if (recent && recent.expiresAt > Date.now()) return recent.models;
    const models = this.endpoint(id).then((endpoint) => listModels(endpoint));
    this.#lists.set(id, { expiresAt: Date.now() + LIST_LIFETIME_MS, models });
    models.catch(() => this.forgetModels(id));
    return models;
  }

  forgetModels(id: string): void {
    this.#lists.delete(id);
  }

  async facts(ref: ModelRef): Promise<ModelFacts> {
    return (await this.#facts.get()).find(({ id }) => id === factsId(ref))?.facts ?? {};
  }

  setFacts(ref: ModelRef, facts: ModelFacts): Promise<void> {
    return this.#facts.put({ id: factsId(ref), facts });
  }

  async #save(provider: Provider, key?: string): Promise<Provider> {
    if (key) await this.#vault.set(keyName(provider.id), key);
    const saved = { ...provider, hasKey: provider.hasKey || Boolean(key) };
    await this.#stored.put(saved);
    return saved;
  }

  async #find(id: string): Promise<Provider> {
    const provider = (await this.#stored.get()).find((each) => each.id === id);
    if (provider) return provider;
    throw new SkepError('no-provider', 'That model provider is no longer set up. Choose another model.');
  }
}

const keyName = (providerId: string): string => `model-key/${providerId}`;
const factsId = ({ providerId, model }: ModelRef): string => `${providerId}/${model}`;
