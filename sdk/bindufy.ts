import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import util from 'node:util';
import { SkepError } from '../main/base/errors.ts';
import { nodeFault } from '../main/base/node-version.ts';
import type { BinduConfig, MessageHandler, RunningAgent } from './types.ts';

/**
 * Serves `handler` as an A2A agent, and resolves once its port is open. It joins the Skep that is running, and
 * with none it hosts the agent in this process.
 */
export async function bindufy(config: BinduConfig, handler: MessageHandler): Promise<RunningAgent> {
  const fault = nodeFault();
  if (fault) throw new SkepError('old-node', fault);
  if (typeof config !== 'object' || !config || typeof handler !== 'function')
    throw new SkepError(
      'bad-config',
      'bindufy takes a configuration and a function. Pass both, in that order.',
    );
  const caller = util.getCallSites(2)[1]?.scriptName ?? '';
  const callerFolder = dirname(caller.startsWith('file:') ? fileURLToPath(caller) : caller);
  const [{ serveHandler }, { registrationOf }] = await Promise.all([
    import('./membership.ts'),
    import('./registration.ts'),
  ]);
  return serveHandler(config, await registrationOf(config, [callerFolder, process.cwd()]), handler);
}
