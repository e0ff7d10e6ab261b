import { SegmentedControl, SimpleGrid } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type Agent, trpc } from '../api/client.ts';
import {
  errorBeside,
  ErrorNote,
  formatBytes,
  formatDuration,
  formatNumber,
  Loading,
  PageBody,
  Section,
} from '../kit/index.ts';
import { BeatStrip } from './beat-strip.tsx';
import { Chart } from './chart.tsx';
import { toSeries } from './series.ts';

const HOUR_MS = 3_600_000;
const SPANS = { hour: HOUR_MS, day: 24 * HOUR_MS, week: 7 * 24 * HOUR_MS };
type Range = keyof typeof SPANS;

export default function Health({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('health');
  const [range, setRange] = useState<Range>('hour');
  const { data, error, dataUpdatedAt } = useQuery(
    trpc.agents.heartbeats.queryOptions({ id: agent.id, range }),
  );
  const series = useMemo(
    () =>
      data &&
      toSeries(
        [...data.history, ...(data.thisMinute ? [data.thisMinute] : [])],
        dataUpdatedAt,
        SPANS[range],
        data.stepMs,
      ),
    [data, dataUpdatedAt, range],
  );
  if (error && !data) return <Loading error={error} />;
  const ranges = (
    <SegmentedControl
      size="xs"
      aria-label={t('history')}
      data={(Object.keys(SPANS) as Range[]).map((value) => ({ value, label: t(value) }))}
      value={range}
      onChange={setRange}
    />
  );
  return (
    <PageBody wide>
      <ErrorNote error={errorBeside(data, error)} />
      <Section title={t('recent')} description={t('recentHint')}>
        <BeatStrip beats={data?.recent ?? []} />
      </Section>
      <Section title={t('history')} actions={ranges}>
        {data && series ? (
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <Chart
              title={t('latency')}
              times={series.times}
              values={series.latencyMs}
              format={formatDuration}
            />
            <Chart
              title={t(`throughput.${range}`)}
              times={series.times}
              values={series.finished}
              format={formatNumber}
              bars
            />
            <Chart title={t('queue')} times={series.times} values={series.queued} format={formatNumber} />
            {(!agent.code || series.memoryBytes.some(Boolean)) && (
              <Chart
                title={t(agent.code || agent.settings.core === 'bindu' ? 'memory' : 'hostMemory')}
                times={series.times}
                values={series.memoryBytes}
                format={formatBytes}
              />
            )}
          </SimpleGrid>
        ) : (
          <Loading />
        )}
      </Section>
    </PageBody>
  );
}
