import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { createHTTPHandler } from '@trpc/server/adapters/standalone';
import sirv from 'sirv';
import { codeOf, messageOf } from '../base/errors.ts';
import { listen } from '../base/listen.ts';
import { packagePath } from '../base/package-path.ts';
import { TOKEN_PATH, tokenEndpoint } from '../identity/token-endpoint.ts';
import { appRouter } from './api/router.ts';
import { TRANSFERS } from './api/transfers.ts';
import { MAX_BODY_BYTES, reasonOf } from './api/trpc.ts';
import type { HostAddress } from './client.ts';
import { announce, lastAddress, proofOfToken } from './discovery.ts';
import type { Host } from './host.ts';

const PAGE_HEADERS = new Map([
  [
    'content-security-policy',
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; " +
      "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ],
  ['referrer-policy', 'no-referrer'],
  ['x-content-type-options', 'nosniff'],
]);

const REFUSALS = {
  BAD_REQUEST: { code: -32600, httpStatus: 400 },
  UNAUTHORIZED: { code: -32001, httpStatus: 401 },
  FORBIDDEN: { code: -32003, httpStatus: 403 },
};
const WRONG_TOKEN = 'The token is missing or wrong. Open the address that Skep printed when it started.';

export interface ControlServer extends HostAddress, AsyncDisposable {}

/** Serves the panel, the control API and the token endpoint on loopback, and to a proxy there that serves `publicOrigin`. */
export async function serveControl(
  host: Host,
  wantedPort?: number,
  publicOrigin?: string,
): Promise<ControlServer> {
  const server = createServer();
  // The same port and token let an open panel reconnect after a restart.
  const last = await lastAddress(host.home);
  const port = await listen(
    server,
    '127.0.0.1',
    wantedPort ?? Number(last ? new URL(last.url).port : 0),
  ).catch((error) => {
    if (wantedPort !== undefined || codeOf(error) !== 'port-taken') throw error;
    return listen(server, '127.0.0.1', 0);
  });
  const url = `http://127.0.0.1:${port}`;
  host.url = url;
  const token = last?.url === url ? last.token : randomBytes(32).toString('base64url');
  const isToken = (given: unknown): boolean =>
    typeof given === 'string' &&
    timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'));

  const api = createHTTPHandler({
    router: appRouter,
    basePath: '/api/',
    createContext: () => ({ host }),
    maxBodySize: MAX_BODY_BYTES,
    allowMethodOverride: true,
  });
  const issueToken = tokenEndpoint(host.access);
  let panel: ReturnType<typeof sirv> | undefined;

  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    if (!isOwnPage(request, publicOrigin))
      return refuse(response, 'FORBIDDEN', 'Only the panel of this host may call it.');
    const { pathname, searchParams } = URL.parse(request.url ?? '', url) ?? new URL(url);
    if (pathname === TOKEN_PATH) return void issueToken(request, response);
    if (pathname === '/proof')
      return void response.end(proofOfToken(token, searchParams.get('challenge') ?? ''));
    if (!pathname.startsWith('/api/')) {
      panel ??= sirv(packagePath('out', 'renderer'), {
        etag: true,
        setHeaders: (page) => page.setHeaders(PAGE_HEADERS),
      });
      return panel(request, response);
    }
    if (!isToken(request.headers.authorization?.replace(/^Bearer /, '')))
      return refuse(response, 'UNAUTHORIZED', WRONG_TOKEN);
    const transfer = TRANSFERS.get(pathname);
    if (!transfer) return api(request, response);
    transfer(host, request, response, searchParams).catch((error: unknown) =>
      refuse(response, 'BAD_REQUEST', messageOf(error), reasonOf(error)),
    );
  });

  const sockets = new Set<Duplex>();
  let subscriptions: Promise<UpgradeHandler> | undefined;
  server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    if (!isOwnPage(request, publicOrigin)) return socket.destroy();
    sockets.add(socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket)));
    subscriptions ??= import('./subscriptions.ts').then(({ serveSubscriptions }) =>
      serveSubscriptions(host, isToken),
    );
    void subscriptions.then((upgrade) => upgrade(request, socket, head));
  });

  await announce(host.home, { url, token });
  return {
    url,
    token,
    async [Symbol.asyncDispose]() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

type UpgradeHandler = (request: IncomingMessage, socket: Duplex, head: Buffer) => void;

/** Any port passes, so that the panel works through an SSH tunnel. */
function isOwnPage({ headers: { host = '', origin } }: IncomingMessage, publicOrigin?: string): boolean {
  return (
    /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host) &&
    (origin === undefined || origin === `http://${host}` || origin === publicOrigin)
  );
}

/** In the shape of a tRPC error, so that clients show the message. */
function refuse(
  response: ServerResponse,
  kind: keyof typeof REFUSALS,
  message: string,
  reason?: string,
): void {
  const { code, httpStatus } = REFUSALS[kind];
  response.writeHead(httpStatus, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { message, code, data: { code: kind, httpStatus, reason } } }));
}
