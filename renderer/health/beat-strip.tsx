import { Group, Paper, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Beat } from '../../main/host/heartbeat.ts';
import { formatDateTime, formatDuration, StateBadge } from '../kit/index.ts';
import classes from './health.module.css';

const SLOTS = 60;

export function BeatStrip({ beats }: { beats: Beat[] }): ReactNode {
  const { t } = useTranslation('health');
  const missed = beats.filter(({ miss }) => miss).length;
  const restarts = beats.filter(({ restarted }) => restarted).length;
  const describe = ({ at, miss, latencyMs = 0, restarted }: Beat): string =>
    [formatDateTime(at), miss ?? formatDuration(latencyMs), restarted && t('restarted')]
      .filter(Boolean)
      .join(' · ');
  return (
    <Paper withBorder p="md">
      <div className={classes.strip} aria-hidden>
        {Array.from({ length: SLOTS - beats.length }, (_, index) => (
          <span key={index} />
        ))}
        {beats.map((beat) => (
          <span
            key={beat.at}
            title={describe(beat)}
            data-beat={beat.miss ? 'missed' : 'answered'}
            data-restarted={beat.restarted}
          />
        ))}
      </div>
      <Group gap="lg" mt="sm" fz="xs">
        <StateBadge tone="good">{t('answered', { count: beats.length - missed })}</StateBadge>
        <StateBadge tone="bad">{t('missed', { count: missed })}</StateBadge>
        <StateBadge tone="warn">{t('restarts', { count: restarts })}</StateBadge>
        <Text size="xs" c="dimmed" ml="auto">
          {t(beats.length > 0 ? 'newest' : 'none')}
        </Text>
      </Group>
    </Paper>
  );
}
