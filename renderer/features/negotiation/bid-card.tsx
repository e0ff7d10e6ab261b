import { Group, Paper, Progress, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { RankedBid } from '../../../main/negotiation/rank.ts';
import { Facts, formatDuration, formatNumber, StateBadge } from '../../kit/index.ts';

const twoPlaces = (value: number): string =>
  formatNumber(value, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

export function BidCard({ bid, standing }: { bid: RankedBid; standing?: 'leads' | 'won' }): ReactNode {
  const { t } = useTranslation('negotiation');
  const {
    agent,
    accepted,
    price,
    subscores,
    rejection_reason: reason = 'unstated',
    latency_estimate_ms: latency,
  } = bid;
  const unpriced = subscores && t(bid.ceiling === '0' ? 'free' : 'priceUnstated');
  return (
    <Paper
      component="article"
      aria-label={agent}
      withBorder
      p="md"
      style={standing && { borderColor: 'var(--mantine-primary-color-filled)' }}
    >
      <Stack gap="sm">
        <Group justify="space-between" wrap="nowrap" align="flex-start">
          <Stack gap={4} miw={0} align="flex-start">
            <Title order={3} lineClamp={1} title={bid.url} style={{ overflowWrap: 'anywhere' }}>
              {agent}
            </Title>
            <StateBadge tone={accepted ? 'good' : bid.problem ? 'bad' : 'idle'}>
              {t(`standing.${standing ?? (accepted ? 'accepts' : bid.problem ? 'silent' : 'refuses')}`)}
            </StateBadge>
          </Stack>
          {subscores && (
            <Text fz={22} lh={1} fw={600} c={accepted ? undefined : 'dimmed'}>
              {twoPlaces(bid.score)}
            </Text>
          )}
        </Group>
        {subscores && (
          <Stack gap={4}>
            {Object.entries(subscores).map(([criterion, value]) => (
              <Group key={criterion} gap="xs" wrap="nowrap">
                <Text size="xs" c="dimmed" w={76}>
                  {t(`criterion.${criterion}`)}
                </Text>
                <Progress
                  flex={1}
                  size="sm"
                  color={accepted ? undefined : 'gray'}
                  value={value * 100}
                  aria-label={t(`criterion.${criterion}`)}
                />
                <Text size="xs" w={28} ta="right">
                  {twoPlaces(value)}
                </Text>
              </Group>
            ))}
          </Stack>
        )}
        {!bid.problem && (
          <Facts
            labelWidth={70}
            items={[
              [t('price'), price ? `${price.amount} ${price.token}` : unpriced],
              [t('latency'), latency && formatDuration(latency)],
              [t('queue'), bid.queue_depth],
            ]}
          />
        )}
        {!accepted && (
          <Text size="xs" c="dimmed" style={{ overflowWrap: 'anywhere' }}>
            {bid.problem ??
              t(subscores?.skill_match === 0 ? 'noMatch' : [`reason.${reason}`, 'otherReason'], { reason })}
          </Text>
        )}
      </Stack>
    </Paper>
  );
}
