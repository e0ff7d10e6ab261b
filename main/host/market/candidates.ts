import { baseOf } from '../../a2a/client/profile.ts';
import { SkepError } from '../../base/errors.ts';
import type { Candidate } from '../../negotiation/collect.ts';
import type { Host } from '../host.ts';
import { type Remote, connectTo, directFetch, findLocal, listRemotes } from '../remotes.ts';

function locate(host: Host, remotes: Remote[], target: string): { id: string; name: string; url: string } {
  const local = findLocal(host, target);
  if (local?.url) return { id: local.id, name: local.record.name, url: local.url };
  if (local)
    throw new SkepError('agent-stopped', `${local.record.name} is not running. Start it, or leave it out.`);
  const url = /^https?:/i.test(target) ? baseOf(target).href : undefined;
  const remote = remotes.find((known) => known.id === target || known.name === target || known.url === url);
  if (remote) return remote;
  if (url) return { id: url, name: target, url };
  throw new SkepError(
    'no-agent',
    `There is no agent named "${target}". Give an agent's name or its address.`,
  );
}

/** `among` holds names, ids and addresses. Without it, every running and every remote agent is a candidate. */
export async function candidatesOf(host: Host, among?: string[]): Promise<Candidate[]> {
  const remotes = await listRemotes(host);
  const everyone = [...host.agents.all(), ...remotes].flatMap(({ id, url }) => (url ? id : []));
  return Promise.all(
    (among ?? everyone).map(async (target): Promise<Candidate> => {
      const { id, name, url } = locate(host, remotes, target);
      const local = host.agents.find(id);
      const fetch = local && (await directFetch(local, url));
      return { name, url, fetch, connect: (through) => connectTo(host, id, { through }) };
    }),
  );
}
