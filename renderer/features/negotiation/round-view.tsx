import { Box, Button, Paper, SegmentedControl, SimpleGrid, Slider, Text } from '@mantine/core';
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Preference } from '../../../main/negotiation/rank.ts';
import type { Award } from '../../../main/negotiation/round.ts';
import type { Criterion } from '../../../main/negotiation/score.ts';
import { type Inputs, trpc } from '../../api/client.ts';
import { ErrorNote, formatNumber, Section } from '../../kit/index.ts';
import { askToPay } from '../payments/quote-dialog.tsx';
import { AwardView } from './award-view.tsx';
import { BidCard } from './bid-card.tsx';

const STRATEGIES = ['best', 'fastest', 'cheapest'] as const;

function Dial({
  label,
  value,
  onChange,
}: {
  label: string;
  value: number;
  onChange: (value: number) => void;
}): ReactNode {
  return (
    <Box>
      <Text size="xs" mb={6} display="flex" style={{ justifyContent: 'space-between' }}>
        {label}
        <Text span inherit c="dimmed">
          {formatNumber(value, { minimumFractionDigits: 2 })}
        </Text>
      </Text>
      <Slider
        size="sm"
        min={0}
        max={1}
        step={0.05}
        label={null}
        thumbLabel={label}
        value={value}
        onChange={onChange}
      />
    </Box>
  );
}

export function RoundView({ roundId }: { roundId: string }): ReactNode {
  const { t } = useTranslation('negotiation');
  const [preference, setPreference] = useState<Preference>({ strategy: 'best' });
  const prefer = (more: Preference): void => setPreference({ ...preference, ...more });
  const choice = { roundId, ...preference };
  const defaults = useQuery(trpc.negotiation.defaultWeights.queryOptions()).data;
  const ranking = useQuery(trpc.negotiation.rank.queryOptions(choice, { placeholderData: keepPreviousData }));
  const award = useMutation(
    trpc.negotiation.award.mutationOptions({
      meta: { inline: true },
      onSuccess: (result, input) => void (result.status === 'needs-approval' && answer(result, input)),
    }),
  );
  async function answer(
    { quote, agent, url }: Extract<Award, { status: 'needs-approval' }>,
    input: Inputs['negotiation']['award'],
  ): Promise<void> {
    const pay = await askToPay(quote, agent);
    if (pay !== undefined)
      award.mutate({ ...input, approved: pay ? quote : undefined, declined: pay ? undefined : url });
  }
  const bids = ranking.data ?? [];
  const weights = { ...defaults, ...preference.weights };
  const awarded = useQuery(trpc.negotiation.awarded.queryOptions({ roundId })).data;
  const outcome = awarded ?? award.data;
  const winner = outcome?.status === 'awarded' ? outcome.url : undefined;
  const leader = bids.find((bid) => bid.accepted);

  const actions = (
    <>
      <SegmentedControl
        aria-label={t('strategy.label')}
        data={STRATEGIES.map((value) => ({ value, label: t(`strategy.${value}`) }))}
        value={preference.strategy}
        onChange={(strategy) => prefer({ strategy })}
      />
      <Button
        loading={award.isPending}
        disabled={!leader || Boolean(winner)}
        onClick={() => award.mutate(choice)}
      >
        {t('award')}
      </Button>
    </>
  );
  return (
    <>
      <ErrorNote error={ranking.error ?? award.error} />
      {outcome && <AwardView roundId={roundId} award={outcome} />}
      <Section
        title={t('bids')}
        description={ranking.data && t(leader ? 'bidsHint' : 'noneAccept')}
        actions={actions}
      >
        <Paper withBorder p="md">
          <SimpleGrid type="container" cols={{ base: 3, '680px': 6 }} spacing="md">
            {(Object.entries(weights) as [Criterion, number][]).map(([criterion, weight]) => (
              <Dial
                key={criterion}
                label={t(`criterion.${criterion}`)}
                value={weight}
                onChange={(value) => prefer({ weights: { ...weights, [criterion]: value } })}
              />
            ))}
            <Dial
              label={t('minScore')}
              value={preference.minScore ?? 0}
              onChange={(minScore) => prefer({ minScore })}
            />
          </SimpleGrid>
        </Paper>
        <SimpleGrid minColWidth={240} spacing="sm">
          {bids.map((bid) => (
            <BidCard
              key={bid.url}
              bid={bid}
              standing={bid.url === winner ? 'won' : !winner && bid === leader ? 'leads' : undefined}
            />
          ))}
        </SimpleGrid>
      </Section>
    </>
  );
}
