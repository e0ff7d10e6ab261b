import type { Peer } from '../models/tools/peer.ts';
import type { Host } from './host.ts';
import { connectTo, listRemotes } from './remotes.ts';

/** A local or remote agent as a model's tool. It is reached only when called, and in the owner's name. */
export async function findPeer(host: Host, id: string): Promise<Peer | undefined> {
  const local = host.agents.all().map((agent) => ({
    id: agent.id,
    name: agent.record.name,
    description: agent.skills.usable.map(({ description }) => description).join(' '),
  }));
  const found = [...local, ...(await listRemotes(host))].find((agent) => agent.id === id);
  return found && { name: found.name, description: found.description, connect: () => connectTo(host, id) };
}
