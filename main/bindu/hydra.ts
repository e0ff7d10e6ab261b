import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from '../base/listen.ts';

/** What the core asks about a caller. */
export interface Authority {
  /** An RFC 7662 introspection reply. */
  introspect(token: string): Promise<{ active: boolean; scope?: string }>;
  /** Base58. */
  publicKeyOf(did: string): Promise<string | undefined>;
}

export interface HydraStandIn {
  url: string;
  close(): void;
}

/**
 * Answers the two Hydra admin calls that the core makes. They carry no credentials, so they are served under a
 * random path that only that core is told.
 */
export async function serveHydra(authority: Authority): Promise<HydraStandIn> {
  const secretPath = `/${randomUUID()}`;
  const clientsPath = `${secretPath}/admin/clients/`;

  async function answer(request: IncomingMessage): Promise<object | undefined> {
    const { method, url = '' } = request;
    if (method === 'POST' && url === `${secretPath}/admin/oauth2/introspect`) {
      const grant = await authority.introspect(new URLSearchParams(await text(request)).get('token') ?? '');
      // The core checks no scope on `message/stream`, so a token that may not write cannot be let in at all.
      return grant.scope?.split(' ').includes('agent:write') ? grant : { active: false };
    }
    if (method !== 'GET' || !url.startsWith(clientsPath)) return undefined;
    const publicKey = await authority.publicKeyOf(decodeURIComponent(url.slice(clientsPath.length)));
    return publicKey === undefined ? undefined : { metadata: { public_key: publicKey } };
  }

  const server = createServer((request, response) => {
    const send = (status: number, body: object = {}): void => {
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    };
    answer(request).then(
      (body) => send(body ? 200 : 404, body),
      () => send(500),
    );
  });
  const port = await listen(server, '127.0.0.1', 0);
  return {
    url: `http://127.0.0.1:${port}${secretPath}`,

    close: () => server.close().closeAllConnections(),
  };
}
