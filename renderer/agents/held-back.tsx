import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Agent } from '../api/client.ts';
import { Notice } from '../kit/index.ts';

/** The files on disk are broken, and an earlier version runs in their place. */
export function isHeldBack({ name, problems }: Agent['skills'][number]): boolean {
  return name !== undefined && problems.some(({ severity }) => severity === 'error');
}

/** A skill that was broken in another editor keeps answering, so nothing else would give it away. */
export function HeldBack({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('agents');
  return (
    <Notice action={t('editSkill')} href={`/agents/${agent.id}/skill`}>
      {t('heldBack', { name: agent.skills.find(isHeldBack)?.name })}
    </Notice>
  );
}
