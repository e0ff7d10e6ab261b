import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { messageOf } from '../main/base/errors.ts';
import { LIMITS } from '../main/base/limits.ts';
import type { HandleResponse } from '../main/bindu/contract.ts';
import { openChannel, type Order, type Report } from '../main/code/channel.ts';
import type { HandlerResponse, MessageHandler } from './types.ts';

function isIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.asyncIterator in value;
}

function checkSize(bytes: number): void {
  if (bytes > LIMITS.requestBytes)
    throw new Error(`The handler's result is over ${LIMITS.requestBytes / 2 ** 20} MiB. Return less.`);
}

/** Handlers are often plain JavaScript, and a wrong value must not pass for an empty result. */
function responseOf(result: unknown, streamed = ''): Partial<HandleResponse> {
  const { content, state, prompt, metadata } = (
    typeof result === 'string' ? { content: result } : (result ?? {})
  ) as HandlerResponse;
  const given = [content, state, prompt].filter((field) => field !== undefined);
  if ((given.length === 0 && !streamed) || given.some((field) => typeof field !== 'string'))
    throw new Error('The handler returned no text. Return a string, { content } or { state, prompt }.');
  checkSize(Buffer.byteLength(given.join('')));
  return { content: content ?? streamed, state, prompt, metadata: metadata ?? undefined };
}

async function readPieces(
  pieces: AsyncIterable<unknown>,
  signal: AbortSignal,
  emit: (text: string) => void,
): Promise<Partial<HandleResponse>> {
  let text = '';
  let bytes = 0;
  for await (const piece of pieces) {
    signal.throwIfAborted();
    if (typeof piece !== 'string') return responseOf(piece, text);
    checkSize((bytes += Buffer.byteLength(piece)));
    text += piece;
    emit(piece);
  }
  return { content: text };
}

function attend(socket: Socket, handler: MessageHandler): void {
  const working = new Map<number, AbortController>();
  socket.once('close', () => working.forEach((task) => task.abort()));
  const send = openChannel<Order, Report>(socket, (order) => void obey(order));

  async function obey({ id, request, cancel }: Order): Promise<void> {
    if (cancel) return working.get(id)?.abort();
    if (!request) return send({ id, memoryBytes: process.memoryUsage.rss() });
    const task = new AbortController();
    working.set(id, task);
    try {
      const { messages, taskId, contextId } = request;
      const result = await handler(messages, { signal: task.signal, taskId, contextId });
      const response = isIterable(result)
        ? await readPieces(result, task.signal, (text) => send({ id, text }))
        : responseOf(result);
      send({ id, response });
    } catch (error) {
      send({ id, error: messageOf(error) });
    } finally {
      working.delete(id);
    }
  }
}

/** Runs `handler` for the host that connects to the socket at `path`. */
export async function serveCallbacks(path: string, handler: MessageHandler): Promise<Disposable> {
  let host: Socket | undefined;
  const server = createServer((socket) => attend((host = socket), handler));
  server.maxConnections = 1;
  await once(server.listen(path), 'listening');
  return {
    [Symbol.dispose]() {
      server.close();
      host?.destroy();
    },
  };
}
