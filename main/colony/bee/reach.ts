import { once } from 'node:events';
import { connect, isIPv6 } from 'node:net';
import { isLoopback, unreachable } from '../../a2a/outbound.ts';
import { BeeError, ErrorCodes, HandshakeError } from '../errors.ts';
import { originOf } from '../http.ts';
import type { BeeSpec } from '../spec.ts';

const CONNECT_MS = 10_000;

/** Where a bee listens, and what it tells the queen to call. */
export interface Reach {
  host: string;
  port: number;
  advertise(boundPort: number): string;
}

/** Refuses what can never work, or never be safe, before anything is opened. */
export function checkJoin(queenUrl: string, spec: BeeSpec, isProduction: boolean): void {
  if (!/^https?:$/.test(URL.parse(queenUrl)?.protocol ?? ''))
    throw new HandshakeError(`"${queenUrl}" is not a queen's URL. It looks like http://127.0.0.1:9009.`);
  const { endpoint_auth, allow_insecure_endpoint } = spec.security;
  if (endpoint_auth || allow_insecure_endpoint || !(isProduction || isExposed(queenUrl, spec))) return;
  const cause = isProduction ? 'NODE_ENV is production' : 'This bee would listen beyond this computer';
  throw new BeeError(
    `${cause}, so its endpoint needs authentication. Set security.endpoint_auth, or security.allow_insecure_endpoint: true.`,
    ErrorCodes.ERR_VALIDATION,
  );
}

function isExposed(queenUrl: string, { runtime }: BeeSpec): boolean {
  return [queenUrl, runtime.endpoint].some((url) => url && !isLoopback(new URL(url).hostname));
}

/** This computer's address on the way to the queen. */
async function addressTowards(queen: URL, signal: AbortSignal): Promise<string> {
  const port = Number(queen.port || (queen.protocol === 'https:' ? 443 : 80));
  const socket = connect(port, queen.hostname.replace(/^\[|\]$/g, ''));
  try {
    await once(socket, 'connect', { signal: AbortSignal.any([signal, AbortSignal.timeout(CONNECT_MS)]) });
    return socket.localAddress ?? '';
  } catch (error) {
    throw new HandshakeError(unreachable(queen, error).message);
  } finally {
    socket.destroy();
  }
}

/** Loopback, unless the queen is elsewhere or the spec names an outside endpoint. */
export async function reachOf(queenUrl: string, spec: BeeSpec, signal: AbortSignal): Promise<Reach> {
  const { endpoint } = spec.runtime;
  const port = Number(endpoint ? new URL(endpoint).port : 0);
  if (!isExposed(queenUrl, spec))
    return { host: '127.0.0.1', port, advertise: (bound) => originOf('127.0.0.1', bound) };
  const own = await addressTowards(new URL(queenUrl), signal);
  const isNamed = endpoint && port > 0 && !isLoopback(new URL(endpoint).hostname);
  return {
    host: isIPv6(own) ? '::' : '0.0.0.0',
    port,
    advertise: (bound) => (isNamed ? endpoint : originOf(own, bound)),
  };
}
