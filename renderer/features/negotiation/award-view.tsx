import { Paper } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Outputs } from '../../api/client.ts';
import { ErrorNote, Section } from '../../kit/index.ts';
import { TaskStateBadge } from '../../tasks/task-state.tsx';
import { WireResult } from '../../tasks/wire-result.tsx';

interface AwardViewProps {
  roundId: string;
  award: Outputs['negotiation']['award'];
}

export function AwardView({ roundId, award }: AwardViewProps): ReactNode {
  const { t } = useTranslation('negotiation');
  const failures = award.failures.map(({ agent, reason }, index) => (
    <ErrorNote key={index} title={t('passedOver', { agent })} error={reason} />
  ));
  if (award.status === 'needs-approval') return failures;
  if (award.status === 'failed') return <Section title={t('notAwarded')}>{failures}</Section>;

  const { status } = award.task;
  return (
    <Section
      title={t('awarded', { agent: award.agent })}
      actions={status.state !== 'unknown' && <TaskStateBadge state={status.state} />}
    >
      {failures}
      <Paper withBorder p="md">
        <WireResult task={award.task} roundId={roundId} />
      </Paper>
    </Section>
  );
}
