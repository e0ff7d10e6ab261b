import { status, type ServiceError } from '@grpc/grpc-js';
import { SkepError, codeOf } from '../base/errors.ts';
import type { ChatMessage, HandleRequest, HandleResponse } from '../bindu/contract.ts';
import type { GrpcClient } from '../bindu/grpc.ts';
import { messageText } from '../documents/message-text.ts';
import { Interruption } from '../tasks/attempt.ts';
import type { RunContext, RunInput, RunResult, Runner } from '../tasks/runner.ts';

/** Bindu's SDK takes no message over 4 MiB. */
const CONVERSATION_BYTES = 4_000_000;

/** Runs each task by calling a program's `AgentHandler`. */
export function createCallbackRunner(handler: GrpcClient<'AgentHandler'>, streams: boolean): Runner {
  return {
    async run(input, context) {
      const { taskId, contextId } = input;
      const request = { messages: await conversationOf(input, context.signal), taskId, contextId };
      const call = streams
        ? readStream(handler, request, context)
        : handler.HandleMessages(request, { signal: context.signal });
      return resultOf(await call.catch((error: ServiceError) => Promise.reject(callFailure(error))));
    },
  };
}

export function callFailure({ code, details }: ServiceError): SkepError {
  return code === status.UNAVAILABLE || code === status.CANCELLED || details.includes('RST_STREAM')
    ? new Interruption("The agent's program has ended. Start it again.")
    : new SkepError('handler-failed', details);
}

/** The request always goes whole. Of what was said before it, the oldest gives way first. */
async function conversationOf(input: RunInput, signal: AbortSignal): Promise<ChatMessage[]> {
  const kept: ChatMessage[] = [];
  let bytes = 0;
  for (const { role, parts } of [...(await input.earlier()), ...input.messages].reverse()) {
    const isRequest = kept.length === 0;
    const content = await messageText(parts, signal).catch((error: unknown) => {
      if (isRequest || codeOf(error) !== 'unreadable-document') throw error;
      return '[A file that could not be read.]';
    });
    bytes += Buffer.byteLength(content);
    if (bytes > CONVERSATION_BYTES && !isRequest) break;
    kept.push({ role: role === 'user' ? role : 'assistant', content });
  }
  return kept.reverse();
}

/** Each response is the next piece of the text, except a final one with content, which is the whole of it. */
async function readStream(
  handler: GrpcClient<'AgentHandler'>,
  request: HandleRequest,
  { signal, emit }: RunContext,
): Promise<Partial<HandleResponse>> {
  let text = '';
  let final: HandleResponse | undefined;
  for await (const response of handler.HandleMessagesStream(request, { signal })) {
    if (response.isFinal) final = response;
    else {
      text += response.content;
      emit({ type: 'text', text: response.content });
    }
  }
  return { ...final, content: final?.content || text };
}

function resultOf({ state, prompt, content = '', metadata = {} }: Partial<HandleResponse>): RunResult {
  if (!state || state === 'completed') {
    const hasMetadata = Object.keys(metadata).length > 0;
    return { state: 'completed', parts: [{ kind: 'text', text: content }], ...(hasMetadata && { metadata }) };
  }
  if (state === 'input-required' || state === 'auth-required' || state === 'rejected')
    return { state, prompt: prompt || content };
  const reason = state === 'failed' && (prompt || content);
  throw new SkepError('handler-failed', reason || `The agent's handler returned the state "${state}".`);
}
