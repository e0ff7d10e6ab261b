import { join } from 'node:path';
import { freePort } from '../base/listen.ts';

/** The task engine enforces the real deadline. This is about the longest that a Node timer can hold. */
const HANDLER_TIMEOUT_S = 24 * 24 * 60 * 60;

/**
 * Neither end of Bindu's gRPC asks who is calling, so both use sockets in the core's private folder. Python and
 * Node share no such socket on Windows, which gets loopback ports.
 */
export async function grpcEndpoint(folder: string, name: string): Promise<{ host: string; port: number }> {
  if (process.platform === 'win32') return { host: '127.0.0.1', port: await freePort('127.0.0.1') };
  // The core always joins a host and a port with a colon, which here is just part of the file's name.
  return { host: `unix:${join(folder, name)}`, port: 1 };
}

/** `hydraUrl` turns signed mode on. */
export function coreEnvironment(grpcHost: string, hydraUrl?: string): Record<string, string> {
  return {
    GRPC__HOST: grpcHost,
    GRPC__HANDLER_TIMEOUT: String(HANDLER_TIMEOUT_S),
    // At any lower level, logging a failed task crashes the core's worker for good.
    LOGGING__DEFAULT_LEVEL: 'CRITICAL',
    LOGGING__SHOW_LOCALS: 'false',
    TELEMETRY_ENABLED: 'false',
    SENTRY_ENABLED: 'false',
    NEGOTIATION__USE_EMBEDDINGS: 'false',
    AUTH__ENABLED: String(hydraUrl !== undefined),
    ...(hydraUrl && {
      AUTH__PROVIDER: 'hydra',
      AUTH__REQUIRE_PERMISSIONS: 'true',
      HYDRA__ADMIN_URL: hydraUrl,
      HYDRA__PUBLIC_URL: hydraUrl,
      HYDRA__AUTO_REGISTER_AGENTS: 'false',
      // With a cache, a removed caller would be let in for five more minutes.
      HYDRA__CACHE_TTL: '0',
    }),
  };
}
