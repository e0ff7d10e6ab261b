import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { SkepError } from '../base/errors.ts';

export interface Reply {
  /** 200 unless given. */
  status?: number;
  headers?: Record<string, string>;
  /** Sent as JSON. A string is sent as it is, under the `content-type` in `headers`. */
  body?: unknown;
  /** In place of a body: values to send as server-sent events. */
  events?: AsyncIterable<unknown> | unknown[];
}

/** Thrown to end a request with exactly this reply, whatever its dialect. */
export class Refusal extends Error {
  override name = 'Refusal';
  readonly reply: Reply;

  constructor(reply: Reply & { status: number }) {
    super(`Refused with HTTP ${reply.status}`);
    this.reply = reply;
  }
}

const KEEP_ALIVE_MS = 15_000;

function tooLarge(subject: string, limit: number): SkepError {
  return new SkepError(
    'too-large',
    `${subject} went past the limit of ${limit.toLocaleString('en')} bytes. Send less, or ask the owner to raise the limit.`,
  );
}

/** `used` is what earlier reads have taken of the limit. */
export async function readAtMost(
  chunks: AsyncIterable<Uint8Array>,
  limit: number,
  subject: string,
  used = 0,
): Promise<Buffer> {
  const kept: Uint8Array[] = [];
  let size = used;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > limit) throw tooLarge(subject, limit);
    kept.push(chunk);
  }
  return Buffer.concat(kept);
}

/** The same response, whose body fails once it passes `limit`. */
export function withBodyLimit(response: Response, limit: number, subject: string): Response {
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > limit) throw tooLarge(subject, limit);
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(counter), response);
}

/** Unlike `readAtMost`, this leaves the socket open past the limit, so that the sender can read the refusal. */
export function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > limit) throw tooLarge('The request', limit);
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) chunks.push(chunk);
      else reject(tooLarge('The request', limit));
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () =>
      reject(new SkepError('invalid-request', 'The request broke off. Send it again.')),
    );
  });
}

/** Fires when the response ends or its reader goes away. */
export function closeSignal(response: ServerResponse): AbortSignal {
  const controller = new AbortController();
  if (response.closed) controller.abort();
  else response.once('close', () => controller.abort());
  return controller.signal;
}

/** Asks for the next event only once the socket has taken the last, so a slow reader costs no memory. */
async function sendEvents(
  response: ServerResponse,
  events: AsyncIterable<unknown> | unknown[],
): Promise<void> {
  const signal = closeSignal(response);
  const keepAlive = setInterval(() => response.writableNeedDrain || response.write(':\n\n'), KEEP_ALIVE_MS);
  try {
    for await (const event of events) {
      if (!response.write(`data: ${JSON.stringify(event)}\n\n`)) await once(response, 'drain', { signal });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearInterval(keepAlive);
    response.end();
  }
}

/** Returns the size of the body in bytes, which for a stream is 0. */
export async function sendReply(response: ServerResponse, reply: Reply): Promise<number> {
  const { status = 200, headers, body = '', events } = reply;
  if (events) {
    response.writeHead(status, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-cache',
      ...headers,
    });
    await sendEvents(response, events);
    return 0;
  }
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const size = Buffer.byteLength(text);
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': size, ...headers });
  response.end(text);
  return size;
}

/** A stream's status is already sent when it fails, so the failure becomes its last event. */
export async function* withLastWords(
  events: AsyncIterable<unknown>,
  frame: (event: unknown) => unknown,
  frameError: (error: unknown) => unknown,
): AsyncGenerator<unknown> {
  try {
    for await (const event of events) yield frame(event);
  } catch (error) {
    if (error instanceof DOMException && error.name === 'AbortError') return;
    yield frameError(error);
  }
}
