import { once } from 'node:events';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z as z3 } from 'zod/v3';
import { z } from 'zod';
import { freePort } from '../../main/base/listen.ts';
import { createLog } from '../../main/base/log.ts';
import { backOffMs } from '../../main/colony/bee/bee.ts';
import { BeeAgent, BeeError } from '../../sdk/bee/index.ts';
import {
  SIGNED,
  TOKEN,
  gate,
  joinBee,
  loneBee,
  makeBee,
  postJson,
  scriptedQueen,
  specOf,
} from './support.ts';

describe('results', () => {
  test.each([
    [
      { data: { code: 1 }, summary: 'Done.' },
      { output: { code: 1 }, summary: 'Done.' },
    ],
    [{ data: [1], page: 2 }, { output: { data: [1], page: 2 } }],
    [
      { status: 'shipped', parcel: 7 },
      { status: 'success', output: { status: 'shipped', parcel: 7 } },
    ],
    [{ status: 'success' }, { output: { status: 'success' } }],
    [
      { status: 'failure', error: 'No.' },
      { status: 'failure', error: { message: 'No.' } },
    ],
    [{}, { output: {} }],
    [undefined, { output: null, summary: 'Task t1 completed' }],
    [{ big: 1n }, { status: 'failure', error: { code: 'ERR_VALIDATION' } }],
  ])('returning %o', async (returned, envelope) => {
    const { assign } = await loneBee({ work: () => returned });
    const { body } = await assign('work');
    expect(body).toMatchObject(envelope);
    if ('output' in envelope) expect(body.output).toEqual(envelope.output);
  });
});

describe('tools and models', () => {
  test.each([
    ['4', z],
    ['3', z3 as never],
  ])('a Zod %s tool describes itself, validates, and applies defaults', async (_, zod: typeof z) => {
    const { bee, assign } = await loneBee({ use: ({ tools, input }) => tools.search(input) });
    bee.registerTool('search', {
      description: 'Searches.',
      inputSchema: zod.object({
        query: zod.string().describe('Words'),
        most: zod.number().optional().default(5),
      }),
      outputSchema: zod.object({ most: zod.number().max(9) }),
      execute: ({ most }) => ({ most }),
    });
    expect(bee.getToolSchemas()).toMatchObject([
      {
        name: 'search',
        description: 'Searches.',
        parameters: {
          type: 'object',
          properties: { query: { type: 'string', description: 'Words' } },
          required: ['query'],
        },
      },
    ]);
    expect((await assign('use', { query: 'q' })).body.output).toEqual({ most: 5 });
    expect((await assign('use', { query: 1 })).body.error.message).toMatch(
      /input of the tool search is not valid. query/,
    );
    expect((await assign('use', { query: 'q', most: 10 })).body.error.message).toMatch(
      /output of the tool search/,
    );
  });

  test('the model can call only the tools that it was offered, and every call is counted', async () => {
    const { bee, assign } = await loneBee({
      think: async (ctx) =>
        [await ctx.callModelWithTools('Add.', ['add']), await ctx.callModel('Again.')][0].toolCalls,
    });
    const erase = vi.fn();
    const caller = vi.fn(() => ({
      content: '',
      stopReason: 'tool_use',
      usage: { inputTokens: 2, outputTokens: 3, totalTokens: 5 },
      toolCalls: [
        { id: '1', name: 'add', input: { a: 1, b: 2 } },
        { id: '2', name: 'erase', input: {} },
      ],
    }));
    bee
      .registerTool('add', ({ a, b }) => a + b)
      .registerTool('erase', erase)
      .setModelCaller(caller);
    const { output, usage } = (await assign('think')).body;
    expect(output).toMatchObject([{ result: 3 }, { error: 'The tool erase was not offered.' }]);
    expect(erase).not.toHaveBeenCalled();
    expect(JSON.parse(JSON.stringify(caller.mock.calls[0]))).toEqual([
      'Add.',
      { tools: [{ name: 'add', parameters: { type: 'object', properties: {} } }] },
    ]);
    expect(usage).toMatchObject({
      toolsInvoked: ['add'],
      iterationsCount: 2,
      tokenUsage: { totalTokens: 10 },
    });
  });

  test('a model streams, through the plain caller if need be; skills and state are at hand', async () => {
    const { bee, assign } = await loneBee({
      async stream({ streamModel }) {
        const chunks: string[] = [];
        return [(await streamModel('Go.', (chunk) => chunks.push(chunk))).content, chunks];
      },
      async skills({ activateSkill, state }) {
        state.set('seen', state.get('seen') + 1);
        return [await activateSkill('double', 2), await activateSkill('tone')];
      },
    });
    expect((await assign('stream')).body.error.message).toContain('setModelCaller');
    bee.setModelCaller(async () => 'whole');
    expect((await assign('stream')).body.output).toEqual(['whole', ['whole']]);
    bee.setStreamingModelCaller(
      async (_prompt, _options, onChunk) => (['a', 'b'].map(onChunk), { content: 'ab' }),
    );
    expect((await assign('stream')).body.output).toEqual(['ab', ['a', 'b']]);
    bee
      .defineSkill('double', { handler: (number) => number * 2 })
      .defineSkill('tone', { prompt: 'Be brief.' });
    const { body } = await assign('skills', null, { context: { shared_state: { seen: 1 } } });
    expect(body).toMatchObject({ output: [4, 'Be brief.'], shared_state: { seen: 2 } });
  });
});

describe('the queue', () => {
  test.each([
    ['fifo', ['first', 'low', 'normal', 'high']],
    ['priority', ['first', 'high', 'normal', 'low']],
  ])('%s order, one at a time even under one task id, up to its limit', async (queue_strategy, order) => {
    const { passed, open } = gate();
    const ran: string[] = [];
    const { assign, health } = await loneBee(
      { work: ({ input }) => (ran.push(input), passed) },
      { constraints: { queue_strategy, queue_max: 3 } },
    );
    expect(await health()).toMatchObject({ status: 'healthy', readiness: 'ready' });
    const replies = [];
    for (const [queue_depth, priority] of ['first', 'low', 'normal', 'high'].entries()) {
      replies.push(assign('work', priority, { context: { priority } }));
      await expect
        .poll(health)
        .toMatchObject({ active_tasks: 1, queue_depth, status: queue_depth ? 'unhealthy' : 'degraded' });
    }
    expect(await health()).toMatchObject({ readiness: 'not_ready' });
    expect((await assign('work')).body.error).toMatchObject({ code: 'ERR_OVERLOADED', retryable: true });
    open();
    await Promise.all(replies);
    expect(ran).toEqual(order);
  });

  test('a handler that ignores its deadline is not waited for, and frees its place', async () => {
    const { passed } = gate();
    const signals: AbortSignal[] = [];
    const { assign } = await loneBee({
      stuck: ({ signal }) => (signals.push(signal), passed),
      quick: () => 1,
    });
    const { body } = await assign('stuck', null, { task: { constraints: { timeout: 0.05 } } });
    expect(body.error).toMatchObject({ code: 'ERR_TIMEOUT', retryable: true });
    expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
    expect((await assign('quick')).body.output).toBe(1);
  });

  test('a cancel reaches every match, and a queued task whose queen hung up never runs', async () => {
    const { passed } = gate();
    const work = vi.fn(() => passed);
    const { url, assign, health } = await loneBee({ work, quick: () => 1 });
    const hangUp = new AbortController();
    const replies = [assign('work'), assign('work')];
    await expect.poll(health).toMatchObject({ queue_depth: 1 });
    const dropped = assign('work', null, { task: { task_id: 't2' }, init: { signal: hangUp.signal } }).catch(
      () => {},
    );
    await expect.poll(health).toMatchObject({ queue_depth: 2 });
    hangUp.abort();
    await dropped;
    await expect.poll(health).toMatchObject({ queue_depth: 1 });
    expect((await postJson(`${url}/bee/cancel`, { task_id: 't1' })).body.status).toBe('cancelled');
    for (const reply of replies) expect((await reply).body.error.code).toBe('ERR_TASK_CANCELLED');
    await assign('quick');
    expect(work).toHaveBeenCalledTimes(1);
  });

  test('only an error marked retryable runs again, up to retry_max', async () => {
    const work = vi.fn(({ input }) =>
      Promise.reject(input ? new BeeError('Busy.', 'BUSY', true) : new Error('Broken.')),
    );
    const { assign } = await loneBee({ work }, { constraints: { retry_max: 2 } });
    expect((await assign('work', true)).body.error).toEqual({
      code: 'BUSY',
      message: 'Busy.',
      retryable: true,
    });
    expect(work).toHaveBeenCalledTimes(3);
    await assign('work', false);
    expect(work).toHaveBeenCalledTimes(4);
  });
});

describe('membership', () => {
  test('an outage is one event; the bee rejoins by itself, and at once when its session is unknown', async () => {
    let trouble: unknown;
    const queen = await scriptedQueen((verb) => (verb === 'heartbeat' ? trouble : undefined));
    const bee = makeBee({ work: () => 1 });
    const events: unknown[] = [];
    for (const name of ['joined', 'disconnected', 'reconnected'] as const)
      bee.on(name, (data) => events.push([name, data]));
    await bee.join(queen.url, TOKEN);
    for (const status of [500, 401]) {
      trouble = [status, {}];
      await once(bee, 'disconnected');
      trouble = undefined;
      expect([bee.status, bee.agentId]).toEqual(['disconnected', null]);
      await once(bee, 'reconnected');
    }
    await bee.leave();
    expect(events).toEqual([
      ['joined', { agentId: 'agent_1', sessionToken: 'sess_1' }],
      ['disconnected', { reason: 'heartbeat_failures' }],
      ['reconnected', { agentId: 'agent_1' }],
      ['disconnected', { reason: 'session_expired' }],
      ['reconnected', { agentId: 'agent_1' }],
      ['disconnected', { reason: 'leave' }],
    ]);
  });

  test('the back-off doubles up to 30 s', () => {
    for (const [attempt, seconds] of [1, 2, 4, 8, 16, 30, 30].entries()) {
      expect(backOffMs(attempt) / 1000 / seconds).toSatisfy((share: number) => share >= 1 && share <= 1.2);
    }
  });

  test('leaving lets open tasks finish, and then closes the port', async () => {
    const { passed, open } = gate();
    const { bee, queen, assign, health } = await loneBee({ work: () => passed.then(() => 'done') });
    const reply = assign('work');
    await expect.poll(health).toMatchObject({ active_tasks: 1 });
    const leaving = bee.leave();
    await expect.poll(() => queen.at('/colony/leave')).toHaveLength(1);
    expect(bee.status).toBe('leaving');
    open();
    await leaving;
    expect((await reply).body.output).toBe('done');
    await expect(health()).rejects.toThrow();
  });

  test("a refused join gives the queen's reason, leaves nothing open, and can be tried again", async () => {
    let refusal: unknown = [401, { error: { code: 'ERR_UNAUTHORIZED', message: 'Wrong token.' } }];
    const queen = await scriptedQueen(() => refusal);
    const bee = makeBee({ work: () => 1 });
    await expect(bee.join(queen.url, TOKEN)).rejects.toMatchObject({
      name: 'HandshakeError',
      message: expect.stringContaining('Wrong token.'),
    });
    await expect(fetch(`${queen.endpoint()}/bee/health`)).rejects.toThrow();
    refusal = undefined;
    await bee.join(queen.url, TOKEN);
    expect(bee.status).toBe('connected');
  });

  test('production, or an endpoint beyond loopback, needs authentication', async () => {
    const queen = await scriptedQueen();
    const join = (more: object) => joinBee(queen.url, 'bee', { work: () => 1 }, more);
    await expect(join({ runtime: { endpoint: 'http://bee.example:4000' } })).rejects.toThrow(
      'beyond this computer',
    );
    vi.stubEnv('NODE_ENV', 'production');
    onTestFinished(() => void vi.unstubAllEnvs());
    await expect(join({})).rejects.toThrow('NODE_ENV is production');
    expect(queen.at('/colony/join')).toEqual([]);
    await join(SIGNED);
    await join({ security: { allow_insecure_endpoint: true } });
    expect(queen.at('/colony/join')).toHaveLength(2);
  });

  test('the health port answers on its path, and runs no task', async () => {
    const port = await freePort('127.0.0.1');
    await loneBee(
      { work: () => 1 },
      { runtime: { health_check: { enabled: true, port, path: '/healthz' } } },
    );
    expect(await (await fetch(`http://127.0.0.1:${port}/healthz`)).json()).toMatchObject({
      status: 'healthy',
    });
    expect(
      (await postJson(`http://127.0.0.1:${port}/bee/task`, { task: { capability: 'work' } })).status,
    ).toBe(404);
  });

  test('development mode logs inputs, outputs and tools at debug level, and does not reconnect', async () => {
    let isKnown = true;
    const queen = await scriptedQueen(() => (isKnown ? undefined : [401, {}]));
    const lines: string[] = [];
    const bee = new BeeAgent(
      specOf('dev', ['work']),
      createLog((level, text) => level === 'debug' && lines.push(text)),
      true,
    );
    onTestFinished(() => bee.close());
    bee
      .registerTool('double', (number) => number * 2)
      .onTask('work', ({ tools, input }) => tools.double(input));
    await bee.join(queen.url, TOKEN);
    await postJson(`${queen.endpoint()}/bee/task`, { task: { task_id: 't', capability: 'work', input: 2 } });
    expect(lines).toEqual(['[t] Input of work: 2', '[t] Tool double: 2 -> 4', '[t] Output: 4']);
    isKnown = false;
    await expect.poll(() => fetch(`${queen.endpoint()}/bee/health`).catch(() => 'closed')).toBe('closed');
    expect(queen.at('/colony/join')).toHaveLength(1);
  });
});
