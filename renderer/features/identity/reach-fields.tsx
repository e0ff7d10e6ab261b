import { Checkbox, MultiSelect, NumberInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Permissions } from '../../../main/identity/caller.ts';
import { useAgentNames } from '../../agents/use-agents.ts';

/** Which agents someone may call, and how often. */
export type Reach = Omit<Permissions, 'scopes'>;

export const FULL_REACH: Reach = { agentIds: null, requestsPerMinute: null };

export function ReachFields({
  value,
  onChange,
}: {
  value: Reach;
  onChange: (reach: Reach) => void;
}): ReactNode {
  const { t } = useTranslation('identity');
  const names = useAgentNames();
  const { agentIds, requestsPerMinute } = value;
  const ids = [...new Set([...Object.keys(names), ...(agentIds ?? [])])];
  return (
    <>
      <Checkbox
        label={t('reach.limitAgents')}
        checked={agentIds !== null}
        onChange={({ target }) => onChange({ agentIds: target.checked ? [] : null, requestsPerMinute })}
      />
      {agentIds && (
        <MultiSelect
          searchable
          label={t('reach.agents')}
          data={ids.map((id) => ({ value: id, label: names[id] ?? t('reach.removedAgent') }))}
          value={agentIds}
          onChange={(chosen) => onChange({ agentIds: chosen, requestsPerMinute })}
        />
      )}
      <NumberInput
        label={t('reach.rate')}
        placeholder={t('reach.noLimit')}
        min={1}
        allowDecimal={false}
        allowNegative={false}
        hideControls
        value={requestsPerMinute ?? ''}
        onChange={(limit) => onChange({ agentIds, requestsPerMinute: Number(limit) || null })}
      />
    </>
  );
}
