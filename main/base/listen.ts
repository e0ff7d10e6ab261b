import { once } from 'node:events';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { SkepError, codeOf, messageOf } from './errors.ts';

/** Resolves to the port, which for 0 is any free one. */
export async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening');
  } catch (error) {
    throw codeOf(error) === 'EADDRINUSE'
      ? new SkepError('port-taken', `Port ${port} is in use by another program. Choose another port.`)
      : new SkepError(
          'cannot-listen',
          `Cannot listen on ${host}:${port}: ${messageOf(error)}. Choose another address.`,
        );
  }
  return (server.address() as AddressInfo).port;
}

/** The first port from `first` on that can be bound and is not `reserved`. */
export async function freePort(
  host: string,
  first = 0,
  reserved: ReadonlySet<number> = new Set(),
): Promise<number> {
  for (let port = first; ; port += 1) {
    if (port !== 0 && reserved.has(port)) continue;
    const server = createServer();
    try {
      return await listen(server, host, port > 65_535 ? 0 : port);
    } catch (error) {
      if (codeOf(error) !== 'port-taken') throw error;
    } finally {
      await new Promise((resolve) => server.close(resolve));
    }
  }
}
