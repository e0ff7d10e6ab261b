import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { AgentLink } from '../agents/agent-name.tsx';
import { useAgentNames } from '../agents/use-agents.ts';
import { Copyable, Facts, formatDateTime, formatNumber, Section } from '../kit/index.ts';
import { Timeline } from './timeline.tsx';
import { useCallerName } from './use-caller-name.ts';
import { type TaskDetail, usageOf } from './use-task.ts';

export function TaskFacts({ detail }: { detail: TaskDetail }): ReactNode {
  const { t } = useTranslation('tasks');
  const { task, timeline } = detail;
  const isListed = task.agentId in useAgentNames();
  const callerName = useCallerName();
  const usage = usageOf(detail);
  const cost = usage?.costMicroUsd;
  const versions = Object.entries((task.metadata['skep.skills'] ?? {}) as Record<string, unknown>);
  return (
    <>
      <Facts
        labelWidth={100}
        items={[
          [t('column.agent'), isListed && <AgentLink id={task.agentId} />],
          [
            t('column.caller'),
            <>
              {callerName(task.callerId)}
              <Copyable label={t('column.caller')} value={task.callerId} />
            </>,
          ],
          [t('received'), formatDateTime(task.createdAt)],
          [t('tokens'), usage && t('tokensInOut', { input: usage.inputTokens, output: usage.outputTokens })],
          [
            t('cost'),
            cost !== undefined &&
              formatNumber(cost / 1e6, { style: 'currency', currency: 'USD', maximumFractionDigits: 6 }),
          ],
          [
            t('skillVersion'),
            versions.map(([name, revision]) => `${name} @ ${String(revision).slice(0, 8)}`).join(', '),
          ],
          [t('id'), <Copyable label={t('id')} value={task.id} />],
          [t('context'), <Copyable label={t('context')} value={task.contextId} />],
        ]}
      />
      <Section title={t('timeline')}>
        <Timeline events={timeline} />
      </Section>
    </>
  );
}
