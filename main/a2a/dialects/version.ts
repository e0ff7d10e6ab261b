import type { IncomingMessage } from 'node:http';
import { SkepError } from '../../base/errors.ts';

export function requestedVersion({ headers }: IncomingMessage): '0.3' | '1.0' | undefined {
  const version = String(headers['a2a-version'] ?? '');
  if (version === '') return undefined;
  if (/^1(\.0(\.\d+)?)?$/.test(version)) return '1.0';
  if (/^0\.3(\.\d+)?$/.test(version)) return '0.3';
  throw new SkepError(
    'version-not-supported',
    `This agent does not speak A2A ${version}. Ask for 1.0 or 0.3.`,
  );
}
