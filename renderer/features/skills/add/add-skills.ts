import { modals } from '@mantine/modals';
import { t } from 'i18next';
import { navigate } from 'wouter/use-hash-location';
import { api, refresh, type Inputs } from '../../../api/client.ts';
import { notify, notifyError } from '../../../kit/index.ts';

/** Goes to the agent that was made, at `tab`, or to the list if there are several. */
export async function showAdded(agentIds: string[], tab = ''): Promise<void> {
  if (agentIds.length === 0) return;
  await refresh('agents');
  modals.closeAll();
  if (agentIds.length > 1) notify(t('skills:add.added', { count: agentIds.length }));
  navigate(agentIds.length > 1 ? '/agents' : `/agents/${agentIds[0]}${tab}`);
}

export async function addSkills(input: Inputs['skills']['add']): Promise<void> {
  const { agentIds, failures } = await api.skills.add.mutate(input);
  for (const message of failures) notifyError({ message });
  await showAdded(agentIds, input.agentId && '/skill');
}
