import type { Capabilities, HandleRequest, HandleResponse } from '../main/bindu/contract.ts';
import type { CallContext, Implementation } from '../main/bindu/grpc.ts';
import type { HandlerResponse, MessageHandler } from './types.ts';

type Response = Partial<HandleResponse>;

function isIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.asyncIterator in value;
}

/** Handlers are often plain JavaScript, and protobuf would turn a wrong value into an empty result. */
function finalResponse(result: unknown): Response {
  if (typeof result === 'string') return { content: result, isFinal: true };
  const { content, state, prompt, metadata = {} } = (result ?? {}) as HandlerResponse;
  const given = [content, state, prompt].filter((field) => field !== undefined);
  if (given.length === 0 || given.some((field) => typeof field !== 'string'))
    throw new Error('The handler returned no text. Return a string, { content } or { state, prompt }.');
  const texts = Object.entries(metadata).map(([key, value]) => [
    key,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  return {
    content,
    state,
    prompt,
    metadata: Object.fromEntries(texts) as Record<string, string>,
    isFinal: true,
  };
}

/** The four calls that a core makes to its agent, answered by `handler`. */
export function handlerService(
  handler: MessageHandler,
  capabilities: Capabilities,
): Implementation<'AgentHandler'> {
  async function* respond(request: HandleRequest, { signal }: CallContext): AsyncGenerator<Response> {
    const { messages, taskId, contextId } = request;
    const result = await handler(messages, { signal, taskId, contextId });
    if (!isIterable(result)) return yield finalResponse(result);
    for await (const piece of result) {
      if (signal.aborted) return;
      if (typeof piece !== 'string') return yield finalResponse(piece);
      if (piece) yield { content: piece };
    }
  }

  return {
    HandleMessagesStream: respond,
    async HandleMessages(request, context) {
      let text = '';
      for await (const response of respond(request, context)) {
        if (response.isFinal) return { ...response, content: response.content || text };
        text += response.content;
      }
      return { content: text, isFinal: true };
    },
    GetCapabilities: () => capabilities,
    HealthCheck: () => ({ healthy: true }),
  };
}
