import { once } from 'node:events';
import { type ServerResponse, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface ModelRequest {
  body: {
    model: string;
    messages: { role: string; content: string; tool_call_id?: string }[];
    tools?: { function: { name: string; description: string; parameters: unknown } }[];
    response_format?: { json_schema: { schema: Record<string, unknown> } };
    [field: string]: unknown;
  };
  headers: Record<string, string | string[] | undefined>;
  /** Every message's content, joined. */
  prompt: string;
  /** Whether the client closed the socket before the answer ended. */
  closedEarly: boolean;
  inputTokens: number;
  outputTokens: number;
}

export interface ScriptedReply {
  text?: string;
  /** Sent in the `reasoning` field, before the text. */
  reasoning?: string;
  toolCalls?: { name: string; arguments: unknown }[];
  finishReason?: string;
  /** US dollars, reported as OpenRouter does. */
  cost?: number;
  /** Refuses with this HTTP status. Add `retryAfter: 0` to spare the test the retries' waits. */
  status?: number;
  retryAfter?: number | string;
  /** The body's error with `status`; without it, an error event inside the HTTP 200 stream. */
  error?: string | Record<string, unknown>;
  /** After the text: stay silent, reset the socket, or end the stream with no finish reason. */
  fault?: 'hang' | 'reset' | 'truncate';
  /** An event to send after the text, exactly as given. */
  event?: unknown;
}

type Reply = string | ScriptedReply;
/** One reply for all requests, a list whose last entry repeats, or a function. */
export type Script = Reply | Reply[] | ((request: ModelRequest, index: number) => Reply | Promise<Reply>);

export interface ModelServerOptions {
  /** The entries of `/v1/models`. The first is the one that `env` names. */
  models?: ({ id: string } & Record<string, unknown>)[];
  /** The API key to demand. */
  key?: string;
  firstTokenMs?: number;
  /** The pace of each request, however many run side by side. */
  tokenMs?: number;
  /** Further JSON answers, by path. */
  routes?: Record<string, unknown>;
}

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;

/** A token is four characters. */
const tokensOf = (text = '') => text.match(/.{1,4}/gsu) ?? [];

/** A scripted OpenAI-compatible server. Hold it with `await using`, or call `close`. */
export async function startModelServer(script: Script = 'OK', options: ModelServerOptions = {}) {
  const { models = [{ id: 'test-model' }], key } = options;
  const routes: Record<string, unknown> = { '/v1/models': { data: models }, ...options.routes };
  const requests: ModelRequest[] = [];

  const server = createServer(async (incoming, response) => {
    const { url = '', headers } = incoming;
    if (key && headers.authorization !== `Bearer ${key}`) {
      return sendJson(response, 401, { error: { message: `Incorrect API key: ${headers.authorization}` } });
    }
    if (url in routes) return sendJson(response, 200, routes[url]);
    if (url === '/v1/embeddings') return sendJson(response, 200, embed(await json(incoming)));
    if (url !== '/v1/chat/completions') return sendJson(response, 404, { error: { message: 'Not found' } });

    const body = (await json(incoming).catch(() => undefined)) as ModelRequest['body'] | undefined;
    if (!body) return;
    const prompt = body.messages.map(({ content }) => content).join('\n');
    const inputTokens = tokensOf(prompt).length;
    const request = { body, headers, prompt, closedEarly: false, inputTokens, outputTokens: 0 };
    const index = requests.push(request) - 1;
    response.on('close', () => (request.closedEarly = !response.writableEnded));

    const replies = [typeof script === 'function' ? await script(request, index) : script].flat();
    const reply = replies[Math.min(index, replies.length - 1)] ?? '';
    await answer(response, request, typeof reply === 'string' ? { text: reply } : reply, options);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const close = async () => {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  };
  const env = { SKEP_MODEL_URL: url, SKEP_MODEL: models[0]?.id ?? '', SKEP_MODEL_KEY: key ?? '' };
  return { url, env, requests, close, [Symbol.asyncDispose]: close };
}

async function answer(
  response: ServerResponse,
  request: ModelRequest,
  reply: ScriptedReply,
  { firstTokenMs = 0, tokenMs = 0 }: ModelServerOptions,
) {
  const error = typeof reply.error === 'string' ? { message: reply.error } : reply.error;
  if (reply.status) {
    if (reply.retryAfter !== undefined) response.setHeader('retry-after', reply.retryAfter);
    return sendJson(response, reply.status, { error: error ?? { message: 'Scripted refusal' } });
  }
  const send = (event: unknown) => response.write(`data: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send({ choices: [{ index: 0, delta: { role: 'assistant' } }] });

  const startedAt = performance.now();
  for (const delta of deltasOf(reply)) {
    const waitMs = startedAt + firstTokenMs + request.outputTokens * tokenMs - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    if (response.destroyed) return;
    request.outputTokens++;
    send({ choices: [{ index: 0, delta }] });
  }

  if (reply.event) send(reply.event);
  if (reply.fault === 'hang') return;
  if (reply.fault === 'reset') return response.write('\n', () => response.destroy());
  if (reply.fault === 'truncate') return response.end();
  if (error) {
    send({ error });
    return response.end();
  }
  const finish_reason = reply.finishReason ?? (reply.toolCalls ? 'tool_calls' : 'stop');
  send({ choices: [{ index: 0, delta: {}, finish_reason }] });
  const { inputTokens: prompt_tokens, outputTokens: completion_tokens } = request;
  send({ choices: [], usage: { prompt_tokens, completion_tokens, cost: reply.cost } });
  response.end('data: [DONE]\n\n');
}

function* deltasOf({ reasoning, text, toolCalls = [] }: ScriptedReply) {
  for (const token of tokensOf(reasoning)) yield { reasoning: token };
  for (const token of tokensOf(text)) yield { content: token };
  for (const [index, { name, arguments: input }] of toolCalls.entries()) {
    yield { tool_calls: [{ index, id: `call_${index}`, type: 'function', function: { name } }] };
    for (const token of tokensOf(typeof input === 'string' ? input : JSON.stringify(input))) {
      yield { tool_calls: [{ index, function: { arguments: token } }] };
    }
  }
}

/** A text's vector counts its letters a to z. */
function embed(body: unknown) {
  const data = (body as { input: string[] }).input.map((text, index) => ({
    index,
    embedding: [...'abcdefghijklmnopqrstuvwxyz'].map((letter) => text.toLowerCase().split(letter).length - 1),
  }));
  return { data };
}

function sendJson(response: ServerResponse, status: number, body: unknown) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
