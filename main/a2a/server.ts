import { readFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import { isIPv6 } from 'node:net';
import { SkepError, messageOf } from '../base/errors.ts';
import { listen } from '../base/listen.ts';
import { Edge } from './edge.ts';
import { isLoopback } from './outbound.ts';
import type { ServedAgent } from './served-agent.ts';
import type { EdgeSettings } from './settings.ts';

/** How long answers that are on their way may take once the port is closing. */
const CLOSE_GRACE_MS = 1000;
/** Longer than clients and proxies keep an idle connection, so that none reuses one just as it closes. */
const KEEP_ALIVE_MS = 65_000;
const EVERY_INTERFACE = ['0.0.0.0', '::'];

export interface AgentServer {
  port: number;
  /** Where this computer reaches the agent, with no closing slash. */
  url: string;
  /** Stop the engine first, so that waiting callers get their answer. */
  close(): Promise<void>;
}

async function createTlsServer({ certFile, keyFile }: NonNullable<EdgeSettings['tls']>): Promise<Server> {
  const https = await import('node:https');
  try {
    return https.createServer({ cert: await readFile(certFile), key: await readFile(keyFile) });
  } catch (error) {
    throw new SkepError(
      'bad-certificate',
      `Cannot use the TLS certificate: ${messageOf(error)}. Give a PEM certificate and its unencrypted key.`,
    );
  }
}

export async function serveAgent(
  agent: ServedAgent,
  { host, port, tls }: Pick<EdgeSettings, 'host' | 'tls'> & { port: number },
): Promise<AgentServer> {
  const onLoopback = isLoopback(host);
  if (agent.settings.auth === 'open' && (!onLoopback || agent.settings.publicUrl)) {
    throw new SkepError(
      'open-beyond-loopback',
      'An open agent can be reached only from this computer. Require signed requests, or listen on 127.0.0.1 with no public URL.',
    );
  }
  const server = tls ? await createTlsServer(tls) : createServer();
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  const edge = new Edge(agent, onLoopback);
  server.on('request', (request, response) => void edge.handle(request, response));

  async function close(): Promise<void> {
    const deadline = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
    await new Promise((resolve) => server.close(resolve));
    clearTimeout(deadline);
    await edge.stop();
  }

  try {
    await edge.start();
    const bound = await listen(server, host, port);
    const name = EVERY_INTERFACE.includes(host) ? '127.0.0.1' : isIPv6(host) ? `[${host}]` : host;
    return { port: bound, url: `${tls ? 'https' : 'http'}://${name}:${bound}`, close };
  } catch (error) {
    await edge.stop();
    throw error;
  }
}
