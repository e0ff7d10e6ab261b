import { SkepError, messageOf } from '../base/errors.ts';
import { serveGrpc, type CallContext, type GrpcServer } from '../bindu/grpc.ts';
import { digest } from '../identity/secrets.ts';
import { readDeclaration, type Declaration } from './declaration.ts';

export interface Registrar {
  /** Resolves once the agent is served. */
  register(declaration: Declaration): Promise<{ agentId: string; did: string; agentUrl?: string }>;
  knows(agentId: string): boolean;
  unregister(agentId: string): Promise<void>;
}

/** Serves `BinduService` to code agents. With a `token`, every call must carry it. */
export function serveRegistry(registrar: Registrar, address: string, token?: string): Promise<GrpcServer> {
  function admit({ metadata }: CallContext): void {
    if (token === undefined || digest(String(metadata.authorization)) === digest(`Bearer ${token}`)) return;
    throw new SkepError('no-token', 'The local token is missing or wrong. Register through "skep/sdk".');
  }

  return serveGrpc(
    'BinduService',
    {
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
    },
    address,
  );
}
