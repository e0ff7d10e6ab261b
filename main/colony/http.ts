import { once } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import { isIPv6 } from 'node:net';
import { ZodError, z } from 'zod';
import { Refusal, readAtMost, sendReply, type Reply } from '../a2a/http.ts';
import { parseJson } from '../a2a/json.ts';
import { unreachable } from '../a2a/outbound.ts';
import { isRecord } from '../a2a/wire.ts';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { listen } from '../base/listen.ts';
import type { Metadata } from '../tasks/task.ts';
import { CONTRACT } from './contract.ts';
import { authHeaders, type Credentials } from './signing.ts';

const CLOSE_GRACE_MS = 1000;
const STATUSES: Record<string, number> = { 'too-large': 413, 'invalid-request': 400, 'parse-error': 400 };

export function originOf(host: string, port: number): string {
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Stock peers decode each network chunk apart, which breaks any character that straddles two. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/**
 * Posts on a connection of its own, since closing it is how a task is withdrawn, and waits as long as
 * `signal` allows: `fetch` would give up on a task after five minutes. `body` is absent unless it is a JSON object.
 */
export async function post(
  base: string,
  path: string,
  message: Metadata,
  { signal, auth }: { signal: AbortSignal; auth?: Credentials },
): Promise<{ status: number; body?: Metadata }> {
  const url = new URL(base.replace(/\/+$/, '') + path);
  const body = asciiJson({ ...message, contract_version: CONTRACT.version });
  if (body.length > LIMITS.requestBytes) {
    throw new SkepError(
      'too-large',
      `The input is over ${LIMITS.requestBytes / 2 ** 20} MiB as JSON. Send less.`,
    );
  }
  const headers = {
    'content-type': 'application/json',
    ...authHeaders(auth, { method: 'POST', url: url.pathname, body }),
  };
  try {
    const request = (url.protocol === 'https:' ? https : http).request(url, {
      method: 'POST',
      headers,
      signal,
      agent: false,
    });
    // A fault after the response has begun shows in the response too.
    request.on('error', () => undefined).end(body);
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const bytes = await readAtMost(response, LIMITS.requestBytes, 'The reply');
    return { status: response.statusCode ?? 0, body: objectIn(bytes) };
  } catch (error) {
    throw codeOf(error) === 'too-large' ? error : unreachable(url, error);
  }
}

function objectIn(bytes: Buffer): Metadata | undefined {
  try {
    const value = parseJson(bytes);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** An empty body reads as `{}`. */
export function messageIn(bytes: Buffer): Metadata {
  return z.record(z.string(), z.unknown()).parse(bytes.length > 0 ? parseJson(bytes) : {});
}

export interface JsonServer {
  port: number;
  /** Answers that are on their way get a moment to leave. */
  close(): Promise<void>;
}

interface Routes {
  handle: (request: IncomingMessage, response: ServerResponse, path: string) => Promise<Reply> | Reply;
  /** The body that tells of a fault. */
  fault: (status: number, message: string) => unknown;
}

export async function serveJson(host: string, port: number, { handle, fault }: Routes): Promise<JsonServer> {
  async function replyTo(request: IncomingMessage, response: ServerResponse): Promise<Reply> {
    // A browser lets any page post to this computer, but it always names the page. No peer does.
    if (request.headers.origin) return { status: 403, body: fault(403, 'Web pages may not call this port.') };
    try {
      return await handle(request, response, request.url?.split('?')[0] ?? '');
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      if (error instanceof ZodError)
        return { status: 400, body: fault(400, z.prettifyError(error).replace(/\s+/g, ' ')) };
      const status = STATUSES[codeOf(error) ?? ''] ?? 500;
      return { status, body: fault(status, messageOf(error)) };
    }
  }

  const server = http.createServer((request, response) => {
    replyTo(request, response)
      .then((reply) =>
        sendReply(response, { ...reply, headers: server.listening ? {} : { connection: 'close' } }),
      )
      .catch(() => response.destroy());
  });
  return {
    port: await listen(server, host, port),
    async close() {
      const deadline = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(deadline);
    },
  };
}
