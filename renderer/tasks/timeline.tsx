import { Table, Text } from '@mantine/core';
import type { TFunction } from 'i18next';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { formatDateTime, formatDuration, StateBadge, type Tone } from '../kit/index.ts';
import type { TaskDetail } from './use-task.ts';

interface Entry {
  tone: Tone;
  title: string;
  detail?: string;
}

type Event = TaskDetail['timeline'][number];

const TONES: Partial<Record<Event['type'], Tone>> = {
  completed: 'good',
  paused: 'warn',
  requeued: 'warn',
  failed: 'bad',
  rejected: 'bad',
};

function describe({ type, attempt = 1, update }: Event, t: TFunction): Entry {
  if (update?.type === 'progress') return { tone: 'idle', title: t('event.progress'), detail: update.text };
  if (update?.type === 'step') {
    const detail = [update.name, formatDuration(update.durationMs), update.error].filter(Boolean).join(' · ');
    return { tone: update.error ? 'bad' : 'idle', title: t(`event.${update.kind}`), detail };
  }
  const detail = type === 'started' && attempt > 1 ? t('attempt', { number: attempt }) : undefined;
  return { tone: TONES[type] ?? 'idle', title: t(`event.${type}`), detail };
}

const isOutput = (event?: Event): boolean => event?.update?.type === 'text' || event?.update?.type === 'data';

/** A run of streamed pieces shows as its first. */
export function Timeline({ events }: { events: Event[] }): ReactNode {
  const { t } = useTranslation('tasks');
  const start = events[0]?.at ?? 0;
  const shown = events.filter((event, index) => !(isOutput(event) && isOutput(events[index - 1])));
  return (
    <Table withRowBorders={false} verticalSpacing={4} horizontalSpacing={0} aria-label={t('timeline')}>
      <Table.Tbody>
        {shown.map((event) => {
          const { tone, title, detail } = describe(event, t);
          return (
            <Table.Tr key={event.sequence} style={{ verticalAlign: 'top' }}>
              <Table.Td w={142}>
                <StateBadge tone={tone}>{title}</StateBadge>
              </Table.Td>
              <Table.Td style={{ overflowWrap: 'anywhere' }}>{detail}</Table.Td>
              <Table.Td w={80} ta="right">
                <Text c="dimmed" title={formatDateTime(event.at)}>
                  +{formatDuration(event.at - start)}
                </Text>
              </Table.Td>
            </Table.Tr>
          );
        })}
      </Table.Tbody>
    </Table>
  );
}
