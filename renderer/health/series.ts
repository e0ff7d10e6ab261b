import type { Vitals } from '../../main/storage/vitals-store.ts';

export interface Series {
  times: number[];
  latencyMs: (number | null)[];
  finished: (number | null)[];
  queued: (number | null)[];
  memoryBytes: (number | null)[];
}

/** One point a step up to `now`, null where the agent was not running. Rows that share a step are merged. */
export function toSeries(rows: Vitals[], now: number, spanMs: number, stepMs: number): Series {
  const stepOf = (at: number): number => at - (at % stepMs);
  const times = Array.from(
    { length: spanMs / stepMs + 1 },
    (_, index) => stepOf(now) - spanMs + index * stepMs,
  );
  const steps = times.map((time) => rows.filter(({ at }) => stepOf(at) === time));
  const column = (
    name: Exclude<keyof Series, 'times'>,
    merge: (values: number[]) => number,
  ): (number | null)[] =>
    steps
      .map((step) => step.flatMap((row) => row[name] ?? []))
      .map((values) => (values.length > 0 ? merge(values) : null));
  const sum = (values: number[]): number => values.reduce((total, value) => total + value);
  const peak = (values: number[]): number => Math.max(...values);
  return {
    times,
    latencyMs: column('latencyMs', (values) => sum(values) / values.length),
    finished: column('finished', sum),
    queued: column('queued', peak),
    memoryBytes: column('memoryBytes', peak),
  };
}
