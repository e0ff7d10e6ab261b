import { useQuery } from '@tanstack/react-query';
import { type Agent, trpc } from '../api/client.ts';

const NONE: Agent[] = [];

export function useAgents(): Agent[] {
  return useQuery(trpc.agents.list.queryOptions()).data ?? NONE;
}

const namesOf = (agents: Agent[]): Record<string, string> =>
  Object.fromEntries(agents.map(({ id, name }) => [id, name]));

/** By id. Unlike `useAgents`, it does not render again at every heartbeat. */
export function useAgentNames(): Record<string, string> {
  return useQuery(trpc.agents.list.queryOptions(undefined, { select: namesOf })).data ?? {};
}
