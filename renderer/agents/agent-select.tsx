import { Select } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useAgentNames } from './use-agents.ts';

interface AgentSelectProps {
  value: string | undefined;
  onChange: (id: string | undefined) => void;
  /** More choices, by value. */
  others?: Record<string, string>;
}

export function AgentSelect({ value, onChange, others }: AgentSelectProps): ReactNode {
  const { t } = useTranslation('agents');
  const choices = { all: t('all'), ...others, ...useAgentNames() };
  return (
    <Select
      flex="0 1 170px"
      aria-label={t('column.agent')}
      data={Object.entries(choices).map(([id, label]) => ({ value: id, label }))}
      value={value ?? 'all'}
      onChange={(id) => onChange(id && id !== 'all' ? id : undefined)}
    />
  );
}
