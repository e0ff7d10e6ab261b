import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Agent } from '../../api/client.ts';
import { Notice } from '../../kit/index.ts';
import { modelOf, useOverview } from './data.ts';

/** Says beforehand that the agent's tasks would fail for want of a model. */
export function MissingModel({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('agents');
  const overview = useOverview();
  const followsPrompt = agent.runner === 'prompt' && agent.skills.some(({ folder }) => folder);
  if (!followsPrompt || !overview || modelOf(agent, overview)) return null;
  const href = agent.settings.model.choice === 'none' ? `/agents/${agent.id}/model` : '/settings/models';
  return (
    <Notice action={t('setUpModel')} href={href}>
      {t('needsModel')}
    </Notice>
  );
}
