import { Button, Group } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { t } from 'i18next';
import { api, queryClient, trpc } from '../api/client.ts';
import { notify, notifyError } from '../kit/index.ts';
import type { AgentBrief } from './use-agents.ts';

export const isOn = ({ state }: AgentBrief): boolean => state !== 'stopped' && state !== 'failed';

/** A failed start shows on the agent itself, beside its remedy. Any other failure needs a message. */
export async function startAgent(id: string): Promise<void> {
  try {
    await api.agents.start.mutate({ id });
  } catch (error) {
    const agent = await queryClient.fetchQuery(trpc.agents.get.queryOptions({ id })).catch(() => undefined);
    if (agent?.state !== 'failed' && agent?.state !== 'stopped') notifyError(error as Error);
  }
}

export function startAgents(agents: AgentBrief[]): void {
  for (const agent of agents) if (!isOn(agent)) void startAgent(agent.id);
}

export function stopAgents(agents: AgentBrief[]): void {
  for (const agent of agents) if (isOn(agent)) api.agents.stop.mutate({ id: agent.id }).catch(notifyError);
}

export async function removeAgent(agent: AgentBrief): Promise<void> {
  await api.agents.remove.mutate({ id: agent.id });
  const undo = async (): Promise<void> => {
    notifications.hide(notice);
    await api.agents.restore.mutate({ id: agent.id });
    if (isOn(agent)) await startAgent(agent.id);
  };
  const notice = notify(
    <Group justify="space-between" wrap="nowrap">
      {t('agents:removedNotice', { name: agent.name })}
      <Button variant="default" size="xs" flex="none" onClick={() => void undo().catch(notifyError)}>
        {t('undo')}
      </Button>
    </Group>,
  );
}
