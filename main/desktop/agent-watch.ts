import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { HostClient } from '../host/client.ts';
import type { AgentState } from '../host/hosted-agent.ts';

const POLL_MS = 1_000;
const DOWN: AgentState[] = ['unhealthy', 'restarting', 'failed'];

export interface TrayAgent {
  id: string;
  name: string;
  state: AgentState;
  restarts: number;
  reason?: string;
}

/** The agents that have just gone down, or given up. One that crashed and came back between two looks counts. */
export function wentDown(before: TrayAgent[], now: TrayAgent[]): TrayAgent[] {
  const earlier = new Map(before.map((agent) => [agent.id, agent]));
  return now.filter(({ id, state, restarts }) => {
    const was = earlier.get(id);
    if (!was) return false;
    if (was.state === 'running') return DOWN.includes(state) || restarts > was.restarts;
    return state === 'failed' && was.state !== 'failed';
  });
}

/** Reports the agents whenever they differ, and undefined while the host cannot be reached. */
export async function watchAgents(
  currentHost: () => HostClient | undefined,
  onChange: (agents: TrayAgent[] | undefined, down: TrayAgent[]) => void,
  signal: AbortSignal,
): Promise<void> {
  let shown: TrayAgent[] | undefined;
  let lastKnown: TrayAgent[] = [];
  while (!signal.aborted) {
    const listed = await currentHost()
      ?.agents.list.query()
      .catch(() => undefined);
    const agents = listed?.map(({ id, name, state, restarts, failure }) => ({
      id,
      name,
      state,
      restarts,
      reason: failure?.message,
    }));
    if (!isDeepStrictEqual(agents, shown)) onChange(agents, wentDown(lastKnown, agents ?? []));
    shown = agents;
    lastKnown = agents ?? lastKnown;
    await sleep(POLL_MS);
  }
}
