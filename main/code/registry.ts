import { SkepError, messageOf } from '../base/errors.ts';
import { serveGrpc, type CallContext, type Implementation } from '../bindu/grpc.ts';
import { privateFolder } from '../bindu/private-folder.ts';
import { digest } from '../identity/secrets.ts';
import { readDeclaration, type Declaration } from './declaration.ts';
import { socketAddress } from './socket.ts';

export interface Registrar {
  /** Resolves once the agent is served. */
  register(declaration: Declaration): Promise<{ agentId: string; did: string; agentUrl?: string }>;
  knows(agentId: string): boolean;
  unregister(agentId: string): Promise<void>;
}

export interface Registry {
  address: string;
  close(): Promise<void>;
}

/** Serves `BinduService` to code agents, in a private folder of its own. With a `token`, every call must carry it. */
export async function serveRegistry(registrar: Registrar, token?: string): Promise<Registry> {
  await using opening = new AsyncDisposableStack();
  const { path } = opening.adopt(await privateFolder(), (folder) => folder.remove());
  const server = await serveGrpc('BinduService', binduService(registrar, token), socketAddress(path));
  opening.defer(() => server.close());
  const resources = opening.move();
  return { address: server.address, close: () => resources.disposeAsync() };
}

function binduService(registrar: Registrar, token?: string): Implementation<'BinduService'> {
  function admit({ metadata }: CallContext): void {
    if (token === undefined || digest(String(metadata.authorization)) === digest(`Bearer ${token}`)) return;
    throw new SkepError('no-token', 'The local token is missing or wrong. Register through "skep/sdk".');
  }

  return {
    async RegisterAgent(request, context) {
      admit(context);
      try {
        return { success: true, ...(await registrar.register(readDeclaration(request))) };
      } catch (error) {
        return { success: false, error: messageOf(error) };
      }
    },
    Heartbeat({ agentId }, context) {
      admit(context);
      return { acknowledged: registrar.knows(agentId), serverTimestamp: Date.now() };
    },
    async UnregisterAgent({ agentId }, context) {
      admit(context);
      if (!registrar.knows(agentId)) return { success: false, error: 'No such agent is registered.' };
      await registrar.unregister(agentId);
      return { success: true };
    },
  };
}
