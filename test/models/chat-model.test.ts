import * as fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { type ChatModelOptions, createChatModel } from '../../main/models/chat-model.ts';
import type { CompletionRequest } from '../../main/models/model.ts';
import { ReasoningFilter } from '../../main/models/reasoning.ts';
import { type Script, startModelServer } from '../support/model-server.ts';
import { recordingContext } from './run-context.ts';
import { modelServer } from './set-up.ts';

const jsonSchema = { type: 'object', properties: { n: { type: 'number' } } };

async function setUp(script: Script, options: Partial<ChatModelOptions> = {}) {
  const server = await modelServer(script);
  const model = createChatModel({ url: server.url, model: 'test-model', ...options });
  const context = recordingContext();
  const streamed: string[] = [];
  const ask = (request: Partial<CompletionRequest> = {}) =>
    model.complete(
      {
        messages: [{ role: 'user', content: 'Hello there!' }],
        onText: (text) => streamed.push(text),
        ...request,
      },
      context,
    );
  return { server, context, streamed, ask };
}

describe('an answer', () => {
  it('streams, and is a step with its tokens and cost', async () => {
    const { ask, streamed, context } = await setUp('Good morning', { price: { input: 2, output: 10 } });
    const usage = { inputTokens: 3, outputTokens: 3, costMicroUsd: 36 };
    expect(await ask()).toEqual({ text: 'Good morning', toolCalls: [], usage });
    expect(streamed).toEqual(['Good', ' mor', 'ning']);
    expect(context.emitted('step')).toMatchObject([{ kind: 'model', name: 'test-model', usage }]);
  });

  it.each([
    ['with a finish reason', { finish_reason: 'stop' }],
    ['without one', {}],
  ])('may come whole from a server that does not stream, %s', async (_, ending) => {
    const call = { id: 'c1', type: 'function', function: { name: 'add', arguments: '{}' } };
    const answer = {
      choices: [{ message: { role: 'assistant', content: 'Good\nmorning', tool_calls: [call] }, ...ending }],
      usage: { prompt_tokens: 7, completion_tokens: 2 },
    };
    await using server = await startModelServer('', { routes: { '/v1/chat/completions': answer } });
    const { ask, streamed } = await setUp('', { url: server.url });
    expect(await ask()).toEqual({
      text: 'Good\nmorning',
      toolCalls: [{ id: 'c1', ...call.function }],
      usage: { inputTokens: 7, outputTokens: 2 },
    });
    expect(streamed).toEqual(['Good\nmorning']);
  });

  it('needs no finish reason if the stream marks its end', async () => {
    const { ask } = await setUp({ text: 'Hi', finishReason: '' });
    expect((await ask()).text).toBe('Hi');
  });

  it('costs what the provider says it did', async () => {
    const { ask } = await setUp({ text: 'Hi', cost: 0.00125 }, { price: { input: 2, output: 10 } });
    expect((await ask()).usage.costMicroUsd).toBe(1250);
  });

  it('carries tool calls that arrive in pieces', async () => {
    const toolCalls = [
      { name: 'add', arguments: { a: 1, b: 2 } },
      { name: 'now', arguments: {} },
    ];
    const { ask } = await setUp({ toolCalls });
    expect((await ask()).toolCalls).toEqual([
      { id: 'call_0', name: 'add', arguments: '{"a":1,"b":2}' },
      { id: 'call_1', name: 'now', arguments: '{}' },
    ]);
  });

  it.each([{ reasoning: 'Hmm, {', text: '{"n":1}' }, '\n<think>Hmm, {</think>\n\n{"n":1}'])(
    'leaves out the reasoning in %j',
    async (reply) => {
      const { ask, streamed } = await setUp(reply);
      expect((await ask()).text).toBe('{"n":1}');
      expect(streamed.join('')).toBe('{"n":1}');
    },
  );

  it('is the same however the stream is split', async () => {
    const piece = fc.constantFrom('<think>', '</think>', '<', '</', 'think>', '<thi', ' ', '\n', 'a', '思');
    await fc.assert(
      fc.property(fc.array(piece), fc.integer({ min: 1, max: 9 }), (pieces, size) => {
        const whole = pieces.join('');
        const filter = new ReasoningFilter();
        const chunks = whole.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];
        const answer = chunks.map((chunk) => filter.push(chunk)).join('') + filter.end();
        expect(answer).toBe(whole.replace(/^(\s*<think>.*?(<\/think>|$))*\s*/s, ''));
      }),
      { numRuns: 1000 },
    );
  });
});

describe('a failure', () => {
  it.each([
    [{ text: 'Half', error: 'Upstream overloaded' }, 'model-failed', 'Upstream overloaded'],
    [{ status: 200, error: 'No capacity' }, 'model-failed', 'No capacity'],
    [{ event: { choices: [{ error: { message: 'Model down' } }] } }, 'model-failed', 'Model down'],
    [{ status: 402, error: 'Insufficient credits' }, 'model-refused', '402 Insufficient credits. Add credit'],
    [
      { status: 400, error: { message: 'Provider returned error', metadata: { raw: 'Bad\nrole' } } },
      'model-refused',
      'Provider returned error: Bad role',
    ],
    [{ status: 400, error: 'The maximum context length is 8' }, 'model-context', 'Send less text'],
    [
      { status: 429, error: { message: 'No quota', code: 'insufficient_quota' } },
      'model-refused',
      'No quota',
    ],
    [{ status: 429, retryAfter: 3600, error: 'Daily limit' }, 'model-refused', 'Daily limit'],
    [{ text: ' \n' }, 'model-empty', 'empty answer'],
    [{ text: '<think>On and on' }, 'model-empty', 'empty answer'],
    [{ reasoning: 'On and on', finishReason: 'length' }, 'model-cut-off', 'before it began'],
    [{ text: 'Half', finishReason: 'length' }, 'model-cut-off', 'in the middle'],
    [{ text: 'Half', finishReason: 'content_filter' }, 'model-refused', 'content filter'],
    [{ text: 'Half', fault: 'truncate' }, 'model-cut-off', 'broke off'],
    [{ text: 'Half', fault: 'reset' }, 'model-unreachable', 'other side closed'],
  ] as const)('%j is thrown with its reason, and not retried', async (reply, code, reason) => {
    const { ask, server, context } = await setUp(reply);
    await expect(ask()).rejects.toMatchObject({ code, message: expect.stringContaining(reason) });
    expect(server.requests).toHaveLength(1);
    expect(context.emitted('step')).toMatchObject([{ error: expect.stringMatching(/^[^\n]+$/) }]);
  });

  it('names a server that is not running', async () => {
    const { ask, server } = await setUp('');
    await server.close();
    await expect(ask()).rejects.toThrow(/^Cannot reach 127\.0\.0\.1:\d+: connect ECONNREFUSED/);
  });

  it('never repeats the key', async () => {
    const { ask } = await setUp({ status: 401, error: 'Wrong key sk-secret.' }, { key: 'sk-secret' });
    await expect(ask()).rejects.toThrow(/answered: 401 Wrong key \[key\]\. Check the API key\.$/);
  });

  it('comes before a prompt that the server would cut', async () => {
    const { ask, server } = await setUp('', { contextTokens: 100 });
    const messages = [{ role: 'user' as const, content: 'word '.repeat(100) }];
    await expect(ask({ messages })).rejects.toMatchObject({ code: 'model-context' });
    expect(server.requests).toEqual([]);
  });
});

describe('retries', () => {
  it('cover a 429 without Retry-After, and show the wait', async () => {
    const { ask, context } = await setUp([{ status: 429 }, 'Done']);
    expect((await ask()).text).toBe('Done');
    expect(context.emitted('progress')).toMatchObject([
      { text: 'The model answered 429. Retry 1 of 3 in 1 s.' },
    ]);
  });

  it('stop after four requests in all', async () => {
    const { ask, server } = await setUp({ status: 503, retryAfter: 0, error: 'Loading' });
    await expect(ask({ jsonSchema })).rejects.toThrow('503 Loading');
    expect(server.requests).toHaveLength(4);
  });

  it('cover a connection dropped before any text', async () => {
    const { ask } = await setUp([{ fault: 'reset' }, 'Done']);
    expect((await ask()).text).toBe('Done');
  });

  it.each(['', { status: 400 }])('drop schema mode after %j', async (first) => {
    const { ask, server } = await setUp([first, '{"n":1}']);
    expect((await ask({ jsonSchema })).text).toBe('{"n":1}');
    const schemas = server.requests.map(({ body }) => body.response_format?.json_schema.schema);
    expect(schemas).toEqual([jsonSchema, undefined]);
    expect(server.requests[1]?.prompt).toContain(JSON.stringify(jsonSchema));
  });
});

describe('cancel', () => {
  it('closes the socket, and what was used is still counted', async () => {
    const meter = { admit: vi.fn(), record: vi.fn() };
    const { ask, server, context } = await setUp({ text: 'Once', fault: 'hang' }, { meter });
    await expect(ask({ onText: context.cancel })).rejects.toThrow('Canceled');
    await expect.poll(() => server.requests[0]?.closedEarly).toBe(true);
    expect(meter.record).toHaveBeenCalledExactlyOnceWith({ inputTokens: 8, outputTokens: 2 });
  });

  it('ends the wait for a retry', async () => {
    const { ask, server, context } = await setUp({ status: 429, retryAfter: 59 });
    const asked = ask();
    await expect.poll(() => context.emitted('progress')).toHaveLength(1);
    context.cancel();
    await expect(asked).rejects.toThrow('aborted');
    expect(server.requests).toHaveLength(1);
  });
});

it('keeps the OpenAI variables from another provider', async () => {
  for (const name of ['API_KEY', 'ORGANIZATION', 'ORG_ID', 'PROJECT_ID'])
    vi.stubEnv(`OPENAI_${name}`, 'private');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { ask, server } = await setUp('Hi');
  await ask();
  expect(JSON.stringify(server.requests[0]?.headers)).not.toContain('private');
});
