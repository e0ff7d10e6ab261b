import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { TRPCError } from '@trpc/server';
import { getWSConnectionHandler } from '@trpc/server/adapters/ws';
import { WebSocketServer } from 'ws';
import { appRouter } from './api/router.ts';
import type { Host } from './host.ts';

const MAX_MESSAGE_BYTES = 64 * 1024;

/** A browser cannot put a header on a WebSocket, so the token comes in the first message. */
export function serveSubscriptions(
  host: Host,
  isToken: (given: unknown) => boolean,
): (request: IncomingMessage, socket: Duplex, head: Buffer) => void {
  const wss = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  const onConnection = getWSConnectionHandler({
    wss,
    router: appRouter,
    createContext({ info }) {
      if (!isToken(info.connectionParams?.token)) throw new TRPCError({ code: 'UNAUTHORIZED' });
      return { host };
    },
  });
  return (request, socket, head) => wss.handleUpgrade(request, socket, head, onConnection);
}
