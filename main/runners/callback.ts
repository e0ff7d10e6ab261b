import { SkepError, codeOf } from '../base/errors.ts';
import type { ChatMessage, HandleRequest, HandleResponse } from '../bindu/contract.ts';
import { messageText } from '../documents/message-text.ts';
import type { RunContext, RunInput, RunResult, Runner } from '../tasks/runner.ts';

/** Bindu's SDK takes no message over 4 MiB. */
const CONVERSATION_BYTES = 4_000_000;

type Callback = (request: HandleRequest, context: RunContext) => Promise<Partial<HandleResponse>>;

/** Runs each task by calling a program's handler. */
export function createCallbackRunner(call: Callback): Runner {
  return {
    async run(input, context) {
      const { taskId, contextId } = input;
      const messages = await conversationOf(input, context.signal);
      return resultOf(await call({ messages, taskId, contextId }, context));
    },
  };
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
