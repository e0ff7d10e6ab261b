import { withBodyLimit } from '../a2a/http.ts';
import { LIMITS } from '../base/limits.ts';

const DONE = 'data: [DONE]\n\n';
/** By default, the events of about half a million tokens. */
const REPLY_BYTES = 4 * LIMITS.requestBytes;

/**
 * A `fetch` that gives the OpenAI client the events that it expects. It would read an answer or a failure in plain
 * JSON as an empty stream, and it hides the mark that tells a finished stream from a broken one.
 */
export function fetchEvents(onDone: () => void): typeof fetch {
  return async (...request) => {
    const response = withBodyLimit(await fetch(...request), REPLY_BYTES, "The model's reply");
    if (!response.ok) return response;
    const isStream = response.headers.get('content-type')?.includes('event-stream');
    const { body } = isStream ? response : new Response(asEvents(await response.text()));
    let tail = '';
    const watcher = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, controller) {
        tail = tail.slice(-DONE.length * 2) + Buffer.from(bytes.subarray(-DONE.length * 2)).toString();
        if (/\ndata: ?\[DONE\]/.test(tail)) onDone();
        controller.enqueue(bytes);
      },
    });
    return new Response(body?.pipeThrough(watcher));
  };
}

function asEvents(body: string): string {
  return body.trimStart().startsWith('{') ? `data: ${body.replace(/[\r\n]/g, '')}\n\n${DONE}` : body;
}
