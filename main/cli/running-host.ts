import { SkepError } from '../base/errors.ts';
import { connectToHost, type HostClient } from '../host/client.ts';
import { findRunningHost } from '../host/discovery.ts';
import { dataFolder } from '../host/home.ts';

export async function runningHost(): Promise<{ api: HostClient; url: string }> {
  const home = dataFolder();
  const address = await findRunningHost(home);
  if (!address)
    throw new SkepError('no-host', `Skep is not running on ${home}. Start it with "skep" or "skep serve".`);
  return { api: connectToHost(address), url: address.url };
}
