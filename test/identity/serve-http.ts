import { type RequestListener, createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { listen } from '../../main/base/listen.ts';

export async function serveHttp(listener: RequestListener) {
  const server = createServer(listener);
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${await listen(server, '127.0.0.1', 0)}`;
}
