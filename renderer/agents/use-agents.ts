import { useQuery } from '@tanstack/react-query';
import { type Agent, trpc } from '../api/client.ts';

const NONE: Agent[] = [];

export function useAgents(): Agent[] {
  return useQuery(trpc.agents.list.queryOptions()).data ?? NONE;
}

export type AgentBrief = Pick<Agent, 'id' | 'name' | 'state'>;

const briefsOf = (agents: Agent[]): AgentBrief[] =>
  agents.map(({ id, name, state }) => ({ id, name, state }));

/** Unlike `useAgents`, it does not render again at every heartbeat. */
export function useAgentBriefs(): AgentBrief[] {
  return useQuery(trpc.agents.list.queryOptions(undefined, { select: briefsOf })).data ?? NONE;
}

/** By id. */
export function useAgentNames(): Record<string, string> {
  return Object.fromEntries(useAgentBriefs().map(({ id, name }) => [id, name]));
}
