import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { listModels } from '../../main/models/catalog.ts';
import { endpointUrlSchema } from '../../main/models/endpoint.ts';
import { endpointFromEnvironment, modelFromEnvironment } from '../../main/models/environment.ts';
import type { Model } from '../../main/models/model.ts';
import { Models } from '../../main/models/models.ts';
import type { Preset } from '../../main/models/presets.ts';
import { recordingContext } from './run-context.ts';
import { modelServer, openStores } from './set-up.ts';

const KEY = 'sk-test-123456';
const ask = (model?: Model) =>
  model!.complete({ messages: [{ role: 'user', content: 'Hi' }] }, recordingContext());

async function setUp(env = {}, localServers: Preset[] = []) {
  const stores = await openStores();
  return { ...stores, models: new Models(stores.database, stores.vault, env, localServers) };
}

describe('the environment', () => {
  it('gives OpenRouter its usual model and temperature', () => {
    expect(endpointFromEnvironment({ OPENROUTER_API_KEY: ` ${KEY}\n` })).toMatchObject({
      url: 'https://openrouter.ai/api/v1',
      key: KEY,
      model: 'openai/gpt-oss-120b',
      temperature: 0.3,
    });
  });

  it("keeps OpenRouter's key from another address", async () => {
    const server = await modelServer();
    await ask(await modelFromEnvironment({ OPENROUTER_API_KEY: KEY, SKEP_MODEL_URL: server.url }));
    expect(server.requests).toMatchObject([
      { headers: { authorization: 'Bearer none' }, body: { model: 'test-model' } },
    ]);
  });

  it.each([{}, { SKEP_MODEL: 'none', OPENROUTER_API_KEY: KEY }, { SKEP_MODEL_URL: '' }])(
    '%j names no model',
    async (env) => {
      expect(await modelFromEnvironment(env)).toBeUndefined();
    },
  );

  it.each([
    [{ SKEP_MODEL: 'llama3' }, 'Set SKEP_MODEL_URL'],
    [{ SKEP_MODEL_URL: 'localhost:11434' }, 'SKEP_MODEL_URL is not usable. Give an address'],
    [{ OPENROUTER_API_KEY: 'sk-…' }, 'Copy it again'],
  ])('%j is refused', (env, reason) => {
    expect(() => endpointFromEnvironment(env)).toThrow(reason);
  });

  it.each(['', '/', '/v1/', '/v1/chat/completions'])('reads an address ending in "%s"', (path) => {
    expect(endpointUrlSchema.parse(`http://127.0.0.1:9${path}`)).toBe('http://127.0.0.1:9/v1');
  });

  it('outranks the chosen default when it names a server', async () => {
    const [named, chosen] = [await modelServer('Named'), await modelServer('Chosen')];
    const { models } = await setUp(named.env);
    const { id } = await models.addProvider({ name: 'Chosen', url: chosen.url });
    expect((await ask(await models.resolve())).text).toBe('Named');
    expect((await ask(await models.resolve({ choice: { providerId: id, model: 'x' } }))).text).toBe('Chosen');
  });

  it("gives way to the chosen default when it holds only OpenRouter's key", async () => {
    const { models } = await setUp({ OPENROUTER_API_KEY: KEY });
    const { id } = await models.addProvider({ name: 'Chosen', url: (await modelServer()).url });
    expect(await models.defaultModel('chat')).toEqual({ providerId: id, model: 'test-model' });
  });
});

describe('a model list', () => {
  it('gives the context and the price, where the server knows them', async () => {
    const models = [
      { id: 'hosted', context_length: 131072, pricing: { prompt: '0.00000007', completion: '0.0000003' } },
      { id: 'router', context_length: null, pricing: { prompt: '-1', completion: '-1' } },
      { id: 'local', meta: { n_ctx: 8192, n_ctx_train: 32768 } },
      { id: 'nomic-embed-text' },
    ];
    expect(await listModels(await modelServer('', { models }))).toEqual([
      { id: 'hosted', embedding: false, contextTokens: 131072, price: { input: 0.07, output: 0.3 } },
      { id: 'router', embedding: false },
      { id: 'local', embedding: false, contextTokens: 8192 },
      { id: 'nomic-embed-text', embedding: true },
    ]);
  });

  it("assumes Ollama's small context until the model is loaded", async () => {
    const server = await modelServer('', {
      models: ['cold', 'warm'].map((id) => ({ id, owned_by: 'library' })),
      routes: { '/api/ps': { models: [{ name: 'warm', context_length: 32768 }] } },
    });
    expect((await listModels(server)).map((model) => model.contextTokens)).toEqual([4096, 32768]);
  });
});

describe('a provider', () => {
  it('supplies the first default, and its key is neither listed nor stored in clear', async () => {
    const server = await modelServer('Hello', { key: KEY, models: [{ id: 'embed-small' }, { id: 'chat' }] });
    const { models, home, database, vault } = await setUp();
    expect(await models.resolve()).toBeUndefined();
    const added = await models.addProvider({ name: 'Mine', url: server.url, key: KEY });

    const reopened = new Models(database, vault, {}, []);
    await ask(await reopened.resolve({ temperature: 0.5 }));
    expect(server.requests[0]?.body).toMatchObject({ model: 'chat', temperature: 0.5 });
    expect(await reopened.providers.list()).toEqual([
      { id: added.id, name: 'Mine', url: server.url, hasKey: true },
    ]);
    expect(readdirSync(home).filter((file) => readFileSync(join(home, file)).includes(KEY))).toEqual([]);
  });

  it('is not saved when its key is refused', async () => {
    const { url } = await modelServer('', { key: KEY });
    const { models } = await setUp();
    await expect(models.addProvider({ name: 'Mine', url, key: 'sk-mistyped' })).rejects.toThrow(
      /401 Incorrect API key: Bearer \[key\]\. Check the API key/,
    );
    expect(await models.providers.list()).toEqual([]);
  });

  it('takes its key and the default with it, and an agent that chose it fails', async () => {
    const { models, vault } = await setUp();
    const { id } = await models.addProvider({ name: 'Mine', url: (await modelServer()).url, key: KEY });
    expect(await vault.get(`model-key/${id}`)).toBe(KEY);
    await models.removeProvider(id);
    expect(await vault.get(`model-key/${id}`)).toBeUndefined();
    expect(await models.resolve()).toBeUndefined();
    await expect(models.resolve({ choice: { providerId: id, model: 'x' } })).rejects.toThrow(
      'no longer set up',
    );
  });

  it('embeds with the model chosen for that', async () => {
    const { models } = await setUp();
    const { id } = await models.addProvider({ name: 'Mine', url: (await modelServer()).url });
    expect(await models.embedder()).toBeUndefined();
    await models.setDefault('embedding', { providerId: id, model: 'embed' });
    const vectors = await (await models.embedder())!.embed(['abba', 'cab']);
    expect(vectors.map((vector) => vector.slice(0, 3))).toEqual([
      [2, 2, 0],
      [1, 1, 1],
    ]);
  });
});

it('discovers the servers that answer and are not yet added', async () => {
  const [running, stopped] = [await modelServer(), await modelServer()];
  const other = await modelServer('', { routes: { '/v1/models': 'Another program' } });
  await stopped.close();
  const candidates = Object.entries({ running, stopped, other }).map(([name, { url }]) => ({ name, url }));
  const { models, database, vault } = await setUp({}, candidates);
  await expect
    .poll(() => models.discover())
    .toMatchObject([{ name: 'running', models: [{ id: 'test-model' }] }]);
  expect(await new Models(database, vault, { SKEP_MODEL: 'none' }, candidates).discover()).toEqual([]);
  await models.addProvider(candidates[0]!);
  expect(await models.discover()).toEqual([]);
});

describe('the daily cap', () => {
  it('stops paid calls until the next day, and spares a free model', async () => {
    vi.useFakeTimers({ toFake: ['Date'], now: new Date(2027, 0, 2, 23, 0) });
    onTestFinished(() => void vi.useRealTimers());
    const paid = await modelServer({ text: 'Hi', cost: 0.6 }, { key: KEY });
    const { models } = await setUp(paid.env);
    const free = await models.addProvider({ name: 'Local', url: (await modelServer()).url });
    await models.spending.capUsd.set(1);
    const model = await models.resolve();
    await ask(model);
    await ask(model);
    await expect(ask(model)).rejects.toMatchObject({ code: 'spending-cap' });
    expect(paid.requests).toHaveLength(2);
    await ask(await models.resolve({ choice: { providerId: free.id, model: 'local' } }));
    expect(await models.spending.today()).toMatchObject({
      spentUsd: 1.2,
      models: [
        { model: 'local', calls: 1, unpricedCalls: 0 },
        { model: 'test-model', calls: 2, inputTokens: 2, outputTokens: 2, costMicroUsd: 1_200_000 },
      ],
    });
    vi.setSystemTime(new Date(2027, 0, 3, 0, 1));
    expect((await ask(model)).text).toBe('Hi');
  });

  it('keeps the answer and the count while nothing can be written, and writes it later', async () => {
    const { models, database, vault } = await setUp(
      (await modelServer({ text: 'Hi', cost: 0.4 }, { key: KEY })).env,
    );
    const stored = () => new Models(database, vault, {}, []).spending.today();
    await models.spending.capUsd.set(1);
    const model = await models.resolve();
    await ask(model);
    await sql`pragma query_only = on`.execute(database);
    expect(await Promise.all([ask(model), ask(model)])).toMatchObject([{ text: 'Hi' }, { text: 'Hi' }]);
    await expect(ask(model)).rejects.toMatchObject({ code: 'spending-cap' });
    expect((await stored()).spentUsd).toBe(0.4);

    await sql`pragma query_only = off`.execute(database);
    const today = await models.spending.today();
    expect(today).toMatchObject({ spentUsd: 1.2, models: [{ calls: 3 }] });
    expect(await stored()).toEqual(today);
  });

  it('shows calls without a price, and counts them once the owner gives one', async () => {
    const { models } = await setUp((await modelServer('Hi', { key: KEY })).env);
    await ask(await models.resolve());
    await models.providers.setFacts((await models.defaultModel('chat'))!, {
      price: { input: 3, output: 15 },
    });
    await ask(await models.resolve());
    expect((await models.spending.today()).models).toMatchObject([
      { calls: 2, unpricedCalls: 1, costMicroUsd: 18 },
    ]);
  });
});
