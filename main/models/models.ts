import type { Lock } from '../base/keyed-lock.ts';
import { Listeners } from '../base/listeners.ts';
import type { Vault } from '../identity/vault.ts';
import type { Database } from '../storage/database.ts';
import { type Setting, setting } from '../storage/settings-store.ts';
import { type ModelInfo, describeModel, firstChatModel, listModels } from './catalog.ts';
import { type ChatModelOptions, type Meter, createChatModel } from './chat-model.ts';
import { type Embedder, createEmbedder } from './embedder.ts';
import { type Endpoint, isLoopback } from './endpoint.ts';
import { type EnvironmentEndpoint, endpointFromEnvironment, modelsAreOff } from './environment.ts';
import { ModelError } from './failure.ts';
import type { Model } from './model.ts';
import { LOCAL_SERVERS, OPENROUTER, type Preset } from './presets.ts';
import { ENVIRONMENT_PROVIDER_ID, type NewProvider, type Provider, Providers } from './providers.ts';
import { type ModelRef, type ModelSettings, modelRefSchema } from './settings.ts';
import { Spending } from './spending.ts';

const DISCOVERY_TIMEOUT_MS = 1500;
/** A local server may first have to load the model. */
const TEST_TIMEOUT_MS = 120_000;

export const MODEL_ROLES = ['chat', 'embedding'] as const;
type ModelRole = (typeof MODEL_ROLES)[number];

/** The host's models: who provides them, which one an agent gets, and what they cost. */
export class Models {
  /** `SKEP_MODEL=none`. */
  readonly off: boolean;
  /** Whether the variables name the default model, which then cannot be chosen in the panel. */
  readonly pinned: boolean;
  readonly providers: Providers;
  readonly spending: Spending;
  readonly spent = new Listeners<[]>();
  readonly localServers: Preset[];
  readonly #environment?: EnvironmentEndpoint;
  readonly #defaults: Record<ModelRole, Setting<ModelRef | null>>;

  constructor(
    database: Database,
    vault: Vault,
    env: NodeJS.ProcessEnv,
    localServers = LOCAL_SERVERS,
    acrossHosts?: Lock,
  ) {
    this.off = modelsAreOff(env);
    this.#environment = endpointFromEnvironment(env);
    // An OpenRouter key that merely lies in the shell gives way to the owner's choice.
    this.pinned = Boolean(this.#environment && (env.SKEP_MODEL_URL || env.SKEP_MODEL));
    this.providers = new Providers(database, vault, this.#environment);
    this.spending = new Spending(database, () => this.spent.notify(), acrossHosts);
    this.localServers = localServers;
    const schema = modelRefSchema.nullable().default(null);
    this.#defaults = {
      chat: setting(database, 'models.chat', schema),
      embedding: setting(database, 'models.embedding', schema),
    };
  }

  /** Undefined means that no model is wanted. A wanted model that cannot be had is an error. */
  async resolve(
    settings: Partial<Pick<ModelSettings, 'choice' | 'temperature'>> = {},
  ): Promise<Model | undefined> {
    const { choice = 'default', temperature } = settings;
    if (this.off || choice === 'none') return undefined;
    const ref = choice === 'default' ? await this.defaultModel('chat') : choice;
    if (!ref) return undefined;
    const options = await this.#optionsFor(ref);
    return createChatModel({ ...options, temperature: temperature ?? options.temperature });
  }

  async embedder(): Promise<Embedder | undefined> {
    const ref = await this.defaultModel('embedding');
    return ref ? createEmbedder(await this.#optionsFor(ref)) : undefined;
  }

  async defaultModel(role: ModelRole): Promise<ModelRef | null> {
    if (this.off) return null;
    const chosen = await this.#defaults[role].get();
    if (role === 'embedding' || !this.#environment || (chosen && !this.pinned)) return chosen;
    const providerId = ENVIRONMENT_PROVIDER_ID;
    const model = this.#environment.model ?? firstChatModel(await this.providers.models(providerId)).id;
    return { providerId, model };
  }

  setDefault(role: ModelRole, ref: ModelRef | null): Promise<void> {
    return this.#defaults[role].set(ref);
  }

  /** The first provider with an obvious model to use also supplies the default. */
  async addProvider(input: NewProvider, { verify = true } = {}): Promise<Provider> {
    const listed = verify ? await listModels(input) : [];
    const provider = await this.providers.add(input);
    const model = obviousModel(input, listed);
    if (model && !(await this.#defaults.chat.get())) {
      await this.setDefault('chat', { providerId: provider.id, model });
    }
    return provider;
  }

  async removeProvider(id: string): Promise<void> {
    await this.providers.remove(id);
    for (const role of MODEL_ROLES) {
      if ((await this.#defaults[role].get())?.providerId === id) await this.setDefault(role, null);
    }
  }

  /** The servers on this computer that answer and have not been added. */
  async discover(): Promise<(Preset & { models: ModelInfo[] })[]> {
    if (this.off) return [];
    const added = new Set((await this.providers.list()).map(({ url }) => url));
    const probes = this.localServers
      .filter(({ url }) => !added.has(url))
      .map(async (server) => ({ ...server, models: await listModels(server, DISCOVERY_TIMEOUT_MS) }));
    return (await Promise.allSettled(probes)).flatMap((probe) =>
      probe.status === 'fulfilled' ? [probe.value] : [],
    );
  }

  /** Makes one small real call, and throws as a task would fail. */
  async test(role: ModelRole, ref: ModelRef): Promise<{ durationMs: number }> {
    const options = await this.#optionsFor(ref);
    const startedAt = performance.now();
    const content = 'Reply with the one word: ready';
    if (role === 'embedding') await createEmbedder(options).embed([content]);
    else {
      const context = { signal: AbortSignal.timeout(TEST_TIMEOUT_MS), emit: () => undefined };
      await createChatModel(options)
        .complete({ messages: [{ role: 'user', content }] }, context)
        .catch((error: unknown) => {
          if (!context.signal.aborted) throw error;
          throw new ModelError('model-failed', `${ref.model} took over two minutes. Try a smaller model.`);
        });
    }
    // Now that the model is loaded, Ollama shows its real context.
    this.providers.forgetModels(ref.providerId);
    return { durationMs: Math.round(performance.now() - startedAt) };
  }

  async #optionsFor(ref: ModelRef): Promise<ChatModelOptions & { meter: Meter }> {
    const { providerId, model } = ref;
    const endpoint = await this.providers.endpoint(providerId);
    const listed = await describeModel(this.providers.models(providerId), model);
    const { contextTokens = listed.contextTokens, price = listed.price } = await this.providers.facts(ref);
    const isFree = price ? price.input + price.output === 0 : isLoopback(endpoint) && !endpoint.key;
    const temperature = endpoint.url === OPENROUTER.url ? OPENROUTER.temperature : undefined;
    return {
      ...endpoint,
      model,
      contextTokens,
      price,
      temperature,
      meter: this.spending.meter(model, isFree),
    };
  }
}

function obviousModel(endpoint: Endpoint, listed: ModelInfo[]): string | undefined {
  if (endpoint.url === OPENROUTER.url) return OPENROUTER.model;
  const chatModels = listed.filter(({ embedding }) => !embedding);
  return isLoopback(endpoint) || chatModels.length === 1 ? chatModels[0]?.id : undefined;
}
