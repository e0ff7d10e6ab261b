// A browser lets any page send requests to this computer. These checks keep such pages away from an agent.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { SkepError } from '../base/errors.ts';
import type { Reply } from './http.ts';
import { isLoopback } from './outbound.ts';
import type { EdgeSettings } from './settings.ts';

/** A page can point its own name at 127.0.0.1, but its requests still carry that name. */
export function checkHost(host: string, { publicUrl }: EdgeSettings): void {
  const name = host.replace(/:\d+$/, '').toLowerCase();
  if (name === '127.0.0.1' || isLoopback(name) || (publicUrl && name === new URL(publicUrl).hostname)) return;
  throw new SkepError(
    'foreign-page',
    `This agent does not answer to the name "${name}". Call it as localhost, or set its public URL.`,
  );
}

/** Admits a listed origin with CORS headers. Returns the reply to a preflight request. */
export function checkOrigin(
  { headers, method }: IncomingMessage,
  response: ServerResponse,
  { corsOrigins }: EdgeSettings,
): Reply | undefined {
  const { origin } = headers;
  if (origin === undefined) return undefined;
  if (!corsOrigins.includes(origin) && !corsOrigins.includes('*')) {
    throw new SkepError(
      'foreign-page',
      `Pages from ${origin} may not call this agent. Add that origin to its CORS origins.`,
    );
  }
  response.setHeader('access-control-allow-origin', origin);
  response.setHeader('access-control-expose-headers', '*');
  response.setHeader('vary', 'Origin');
  if (method !== 'OPTIONS') return undefined;
  return {
    status: 204,
    headers: {
      'access-control-allow-methods': 'GET, POST, DELETE',
      'access-control-allow-headers': headers['access-control-request-headers'] ?? '',
      'access-control-max-age': '600',
    },
  };
}

/** A page can post a form or plain text without the browser asking first, but not JSON. */
export function checkJsonType({ headers }: IncomingMessage): void {
  if (/^application\/(a2a\+)?json\s*(;|$)/i.test(headers['content-type'] ?? '')) return;
  throw new SkepError(
    'content-type',
    'The body is not labelled as JSON. Send "Content-Type: application/json".',
  );
}
