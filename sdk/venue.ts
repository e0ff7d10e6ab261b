import { setTimeout as sleep } from 'node:timers/promises';
import { SkepError, codeOf } from '../main/base/errors.ts';
import { CORE_VARIABLE } from '../main/code/socket.ts';
import { connectToHost, type HostAddress } from '../main/host/client.ts';
import { findRunningHost } from '../main/host/discovery.ts';
import { dataFolder } from '../main/host/home.ts';

const RETRY_MS = 200;
const PATIENCE_MS = 120_000;

/** A host at which an agent can register. Disposing it closes a host that this process opened. */
export interface Venue extends Partial<AsyncDisposable> {
  address: string;
  token?: string;
  /** The host ends with one of its agents' programs, so the others must not wait for it to come back. */
  embedded: boolean;
  /** What the program's author should know about this place. */
  notes: string[];
}

async function invited(host: HostAddress): Promise<Venue> {
  return { ...(await connectToHost(host).code.invitation.query()), notes: [] };
}

export async function findVenue(mayHost: boolean, signal: AbortSignal): Promise<Venue> {
  const launchedBy = process.env[CORE_VARIABLE];
  if (launchedBy) return { address: launchedBy, embedded: false, notes: [] };
  const home = dataFolder();
  for (const deadline = performance.now() + PATIENCE_MS; ;) {
    const running = await findRunningHost(home);
    if (running) return invited(running);
    if (!mayHost) throw new SkepError('no-host', 'Skep is not running.');
    try {
      const { openOwnHost } = await import('./own-host.ts');
      return await openOwnHost(home);
    } catch (error) {
      // Another program has just taken the data folder, and will be there to join in a moment.
      if (codeOf(error) !== 'host-running' || performance.now() > deadline) throw error;
    }
    await sleep(RETRY_MS, undefined, { signal });
  }
}
