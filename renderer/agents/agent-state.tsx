import { VisuallyHidden } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Agent } from '../api/client.ts';
import { StateBadge, type Tone } from '../kit/index.ts';

const TONES: Record<Agent['state'], Tone> = {
  stopped: 'idle',
  starting: 'busy',
  running: 'good',
  unhealthy: 'warn',
  restarting: 'warn',
  stopping: 'busy',
  failed: 'bad',
};

export function AgentStateBadge({ state }: Pick<Agent, 'state'>): ReactNode {
  const { t } = useTranslation('agents');
  return <StateBadge tone={TONES[state]}>{t(`state.${state}`)}</StateBadge>;
}

export function AgentDot({ state }: Pick<Agent, 'state'>): ReactNode {
  const { t } = useTranslation('agents');
  return (
    <span title={t(`state.${state}`)} style={{ position: 'relative', display: 'flex' }}>
      <StateBadge tone={TONES[state]}>
        <VisuallyHidden>{t(`state.${state}`)}</VisuallyHidden>
      </StateBadge>
    </span>
  );
}
