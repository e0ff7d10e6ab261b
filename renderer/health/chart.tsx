import 'uplot/dist/uPlot.min.css';
import { Group, Paper, Text, Title, useComputedColorScheme } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import UPlot from 'uplot';
import { formatDateTime } from '../kit/index.ts';

const HEIGHT = 150;
const DAY_MS = 86_400_000;

interface ChartProps {
  title: string;
  times: number[];
  /** Null where nothing was measured, which leaves a gap. */
  values: (number | null)[];
  format: (value: number) => string;
  bars?: boolean;
}

/** A value with no neighbour makes no line, as in an agent's first minute, so it gets a dot. */
function lonePoints({ data }: UPlot): number[] {
  const isKnown = (index: number): boolean => typeof data[1]?.[index] === 'number';
  return [...data[0].keys()].filter((index) => isKnown(index) && !isKnown(index - 1) && !isKnown(index + 1));
}

export function Chart({ title, times, values, format, bars }: ChartProps): ReactNode {
  const { t, i18n } = useTranslation('health');
  const scheme = useComputedColorScheme();
  const { ref, width } = useElementSize<HTMLDivElement>();
  const [target, setTarget] = useState<HTMLDivElement | null>(null);
  const plot = useRef<UPlot>(null);
  const [pointed, setPointed] = useState<number | null>(null);

  useEffect(() => {
    if (!target || !width) return;
    const style = getComputedStyle(target);
    const colour = (name: string): string => style.getPropertyValue(name);
    const honey = colour('--mantine-color-honey-7');
    const axis = {
      stroke: colour('--mantine-color-dimmed'),
      font: `11px ${style.fontFamily}`,
      ticks: { show: false },
    };
    const ticks = (_: UPlot, at: number[]): string[] => {
      const days = (at.at(-1) ?? 0) - (at[0] ?? 0) > DAY_MS;
      const options = days
        ? ({ month: 'short', day: 'numeric' } as const)
        : ({ timeStyle: 'short' } as const);
      return at.map((ms) => new Date(ms).toLocaleString(i18n.language, options));
    };
    const created = new UPlot(
      {
        width,
        height: HEIGHT,
        padding: [10, 24, 0, 0],
        ms: 1,
        legend: { show: false },
        cursor: { y: false, drag: { x: false } },
        hooks: { setCursor: [({ cursor }) => setPointed(cursor.idx ?? null)] },
        scales: { y: { range: (_, _min, max) => [0, Math.max(max * 1.15, 4)] } },
        axes: [
          {
            ...axis,
            size: 26,
            space: 80,
            grid: { show: false },
            values: ticks,
          },
          {
            ...axis,
            size: 62,
            grid: { stroke: colour('--skep-line'), width: 1 },
            values: (_, all) => all.map((value) => (value ? format(value) : '0')),
          },
        ],
        series: [
          {},
          bars
            ? { fill: honey, points: { show: false }, paths: UPlot.paths.bars?.({ size: [0.7, 8] }) }
            : {
                stroke: honey,
                fill: `${honey}1f`,
                width: 1.5,
                points: { show: false, filter: lonePoints, size: 6, fill: honey },
              },
        ],
      },
      [[], []],
      target,
    );
    plot.current = created;
    return () => created.destroy();
  }, [target, width, scheme, i18n.language, format, bars]);
  useEffect(
    () => plot.current?.setData([times, values]),
    [times, values, target, width, scheme, i18n.language],
  );

  const peak = Math.max(0, ...values.map((value) => value ?? 0));
  const [at, value] = pointed === null ? [] : [times[pointed], values[pointed]];
  const summary = t('peak', { value: format(peak) });
  return (
    <Paper withBorder p="sm" pb={4} miw={0}>
      <Group justify="space-between" wrap="nowrap" mb={4}>
        <Title order={3}>{title}</Title>
        <Text size="xs" c="dimmed" truncate>
          {at && typeof value === 'number' ? `${formatDateTime(at)} · ${format(value)}` : summary}
        </Text>
      </Group>
      <div
        ref={ref}
        role="img"
        aria-label={`${title}: ${summary}`}
        style={{ height: HEIGHT, overflow: 'hidden' }}
      >
        <div ref={setTarget} />
      </div>
    </Paper>
  );
}
