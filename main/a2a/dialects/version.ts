import type { IncomingMessage } from 'node:http';
import { SkepError } from '../../base/errors.ts';

/** As the client wrote it, in a header or in the query. Empty if it names none. */
export function namedVersion({ headers, url = '' }: IncomingMessage): string {
  return String(headers['a2a-version'] ?? /[?&]A2A-Version=([^&]*)/i.exec(url)?.[1] ?? '');
}

export function requestedVersion(request: IncomingMessage): '0.3' | '1.0' | undefined {
  const version = namedVersion(request);
  if (version === '') return undefined;
  if (/^1(\.0(\.\d+)?)?$/.test(version)) return '1.0';
  if (/^0\.3(\.\d+)?$/.test(version)) return '0.3';
  throw new SkepError(
    'version-not-supported',
    `This agent does not speak A2A ${version}. Ask for 1.0 or 0.3.`,
  );
}
