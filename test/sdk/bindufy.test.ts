import { readdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connectGrpc } from '../../main/bindu/grpc.ts';
import { socketPath } from '../../main/code/socket.ts';
import { bindufy, connectAgent, resultText, type BinduConfig, type MessageHandler } from '../../sdk/index.ts';
import { CONFIG, ask, stateOf } from '../code/support.ts';
import { joinChain } from '../payments/market.ts';
import { startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';

const say = (text: string) => ({ parts: [{ kind: 'text' as const, text }] });
const cardOf = async (url: string) => (await fetch(new URL('/.well-known/agent-card.json', url))).json();

async function setUp() {
  const served = await startHost();
  vi.stubEnv('SKEP_HOME', served.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  async function join(handler: MessageHandler, config: Partial<BinduConfig> = {}) {
    const agent = await bindufy({ ...CONFIG, log: () => {}, ...config }, handler);
    onTestFinished(() => agent.stop());
    return agent;
  }
  return { ...served, join };
}

test('an agent joins the running host, wants signed requests, and leaves when it is stopped', async () => {
  const { api, join } = await setUp();
  const agent = await join((messages) => `你好, ${messages.at(-1)?.content}`, { description: 'Greets.' });
  expect(agent.did).toMatch(/^did:bindu:dev_at_example_com:coded:/);
  expect(await api.agents.list.query()).toMatchObject([
    { name: 'coded', description: 'Greets.', state: 'running', url: agent.agentUrl, code: {} },
  ]);
  expect(await ask(api, 'coded', '世界')).toMatchObject({ text: '你好, 世界', signature: 'verified' });
  await expect((await connectAgent(agent.agentUrl)).ask(say('hi'))).rejects.toThrow('HTTP 401');

  await Promise.all([agent.stop(), agent.stop()]);
  expect(await stateOf(api, 'coded')).toBe('stopped');
  await expect(fetch(agent.agentUrl)).rejects.toThrow();
  await expect(api.agents.start.mutate({ id: 'coded' })).rejects.toThrow('Start that program');

  await api.agents.remove.mutate({ id: 'coded' });
  expect(await join(() => 'again')).toMatchObject({ did: agent.did, agentUrl: agent.agentUrl });
});

test('a handler can ask back, and sees the conversation', async () => {
  const { api, join } = await setUp();
  await join((messages) =>
    messages.length === 1
      ? { state: 'input-required', prompt: 'Which?' }
      : {
          content: messages.map(({ role, content }) => `${role}:${content}`).join(' '),
          metadata: { by: 'me' },
        },
  );
  const asked = await ask(api, 'coded', 'one');
  expect(asked).toMatchObject({ state: 'input-required', text: 'Which?' });
  const answered = await ask(api, 'coded', 'two', { taskId: asked.task.id });
  expect(answered.text).toBe('user:one assistant:Which? user:two');
  expect(answered.task.artifacts?.[0].metadata).toMatchObject({ by: 'me' });
  const next = await ask(api, 'coded', 'three', { contextId: asked.task.contextId });
  expect(next.text).toBe(`${answered.text} assistant:${answered.text} user:three`);
});

test('pieces reach the caller while the handler works, and a cancel reaches the handler', async () => {
  const { join } = await setUp();
  const aborted = Promise.withResolvers<string>();
  await join(async function* (_, { signal, taskId }) {
    signal.addEventListener('abort', () => aborted.resolve(taskId));
    yield 'so ';
    yield 'far';
    await aborted.promise;
  });
  const client = await connectAgent('coded', { as: 'owner' });
  for await (const task of client.stream(say('go'))) {
    if (resultText(task) !== 'so far') continue;
    expect((await client.cancel(task.id)).status.state).toBe('canceled');
    expect(await aborted.promise).toBe(task.id);
    break;
  }
});

test.for([true, false])('any pieces add up to the result (streaming: %s)', async (streaming) => {
  const { join } = await setUp();
  await join(
    async function* (messages) {
      yield* JSON.parse(messages[0].content);
    },
    { capabilities: { streaming }, auth: { enabled: false } },
  );
  const client = await connectAgent('coded', { as: 'owner' });
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\n', '\u2028', '汉'.repeat(50_000)))),
      async (pieces) => {
        expect(resultText(await client.ask(say(JSON.stringify(pieces))))).toBe(pieces.join(''));
      },
    ),
    { numRuns: 15 },
  );
});

test('a handler that fails, or returns nonsense, fails only its own task', async () => {
  const { api, join } = await setUp();
  const results = {
    nothing: undefined,
    number: 4,
    object: { answer: 4 },
    odd: { state: 'odd' },
    fine: 'fine',
  };
  await join(([{ content }]) => {
    if (content === 'throw') throw new Error('坏了 {x}');
    if (content === 'huge') return 'x'.repeat(33 * 2 ** 20);
    return results[content];
  });
  expect(await ask(api, 'coded', 'throw')).toMatchObject({ state: 'failed', text: '坏了 {x}' });
  for (const word of ['nothing', 'number', 'object'])
    expect(await ask(api, 'coded', word)).toMatchObject({
      state: 'failed',
      text: expect.stringMatching(/returned no text/),
    });
  expect((await ask(api, 'coded', 'odd')).text).toContain('the state "odd"');
  expect((await ask(api, 'coded', 'huge')).text).toContain('over 32 MiB');
  expect(await ask(api, 'coded', 'fine')).toMatchObject({ state: 'completed', text: 'fine' });
});

test("Bindu's configuration becomes the card and the settings, and the owner's edits outlast a rerun", async () => {
  const { api, host, join } = await setUp();
  const folder = scratchFolder({
    'skill.yaml': 'id: sums-v1\nname: sums\nassessment:\n  keywords: [arithmetic]\n',
    'SKILL.md': '---\ndescription: Adds numbers.\ntags: [math]\n---\nAdd.',
  });
  const config = {
    description: 'Counts.',
    deployment: { url: 'http://localhost:0', expose: true, cors_origins: ['http://localhost:5173'] },
    skills: [folder, { name: 'Odd: "one"', description: 'Line\n---\nline', tags: ['x'] }],
    coreAddress: 'localhost:4774',
    version: '2.1.0',
    capabilities: { streaming: false, push_notifications: false },
  };
  const agent = await join(() => '', config);
  expect(await cardOf(agent.agentUrl)).toMatchObject({
    description: 'Counts.',
    version: '2.1.0',
    capabilities: { streaming: false, pushNotifications: false },
    skills: [
      { id: 'sums-v1', description: 'Adds numbers.', tags: ['math'] },
      { name: 'Odd: "one"', description: 'Line\n---\nline', tags: ['x'] },
    ],
  });
  const hosted = host.agents.get('coded');
  expect(hosted.skills.usable[0].assessment.keywords).toEqual(['arithmetic']);
  expect(hosted.settings).toMatchObject({ host: '127.0.0.1', corsOrigins: ['http://localhost:5173'] });

  await api.agents.update.mutate({ id: 'coded', settings: { corsOrigins: ['http://localhost:1'] } });
  await agent.stop();
  await (await join(() => '', config)).stop();
  expect(hosted.settings.corsOrigins).toEqual(['http://localhost:1']);
  await join(() => '');
  expect(hosted.settings.corsOrigins).toEqual([]);
});

test('AUTH__ENABLED=false opens the agent for that run alone', async () => {
  const { join } = await setUp();
  vi.stubEnv('AUTH__ENABLED', 'False');
  const open = await join(() => 'free');
  expect(resultText(await (await connectAgent(open.agentUrl)).ask(say('hi')))).toBe('free');
  await open.stop();
  vi.stubEnv('AUTH__ENABLED', undefined);
  const signed = await join(() => 'free');
  await expect((await connectAgent(signed.agentUrl)).ask(say('hi'))).rejects.toThrow('HTTP 401');
});

test('execution_cost is charged before the handler runs, or the agent is refused', async () => {
  const { api, join } = await setUp();
  const pay_to_address = `0x${'12'.repeat(20)}`;
  const nowhere = 'http://127.0.0.1:1';
  const token = { address: `0x${'34'.repeat(20)}`, symbol: 'USDC', decimals: 6, name: 'T', version: '1' };
  const network = {
    name: 'local',
    chainId: 31337,
    test: true,
    rpcUrl: nowhere,
    facilitatorUrl: nowhere,
    token,
  };
  await joinChain(api, { network } as never);
  const handler = vi.fn(() => 'paid for');
  const cost = { amount: '0.01', network: 'local', pay_to_address };
  await expect(join(handler, { execution_cost: { ...cost, network: 'moon' } })).rejects.toThrow('"moon"');

  const agent = await join(handler, { execution_cost: cost, auth: { enabled: false } });
  await expect((await connectAgent(agent.agentUrl)).ask(say('hi'))).rejects.toThrow('HTTP 402');
  expect(handler).not.toHaveBeenCalled();
});

test('a configuration that cannot work is refused with its cause', async () => {
  const { address, join } = await setUp();
  const refusal = (config: object) => expect(join(() => '', config)).rejects;
  await refusal({ author: undefined }).toThrow('author: ');
  await refusal({ deployment: { url: 'localhost' } }).toThrow('deployment.url: ');
  await refusal({ deployment: { cors_origins: ['nonsense'] } }).toThrow('corsOrigins');
  await refusal({ skills: ['skills/absent'] }).toThrow(`There is no skill at ${import.meta.dirname}`);
  await refusal({ skills: [scratchFolder({ 'skill.yaml': 'tags: [a' })] }).toThrow('skill.yaml:');
  await refusal({ deployment: { url: address.url } }).toThrow(/is in use by another program.* is free/);
  await expect(bindufy(CONFIG, undefined as never)).rejects.toThrow('a configuration and a function');

  await join(() => '');
  await refusal({}).toThrow('already running as coded');
});

test('registering takes the token, and both sockets are closed to other users', async () => {
  const { api, join } = await setUp();
  const { agentId } = await join(() => '');
  const { address } = await api.code.invitation.query();
  const folder = dirname(socketPath(address));
  expect(statSync(folder).mode & 0o077).toBe(0);
  expect(readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSocket())).toHaveLength(2);

  const core = connectGrpc('BinduService', address);
  onTestFinished(() => core.close());
  const request = { configJson: JSON.stringify({ ...CONFIG, name: 'other' }), grpcCallbackAddress: address };
  for (const options of [{}, { metadata: { authorization: 'Bearer wrong' } }]) {
    await expect(core.RegisterAgent(request, options)).rejects.toThrow('token is missing or wrong');
    await expect(core.UnregisterAgent({ agentId }, options)).rejects.toThrow('token is missing or wrong');
  }
  expect(await api.agents.list.query()).toMatchObject([{ name: 'coded', state: 'running' }]);
});
