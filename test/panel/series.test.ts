import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toSeries } from '../../renderer/health/series.ts';

const MINUTE = 60_000;
const NOW = 1_800_000_012_345;

test('a chart counts every finished task once, and leaves a gap where nothing was measured', async () => {
  const row = fc.record({
    at: fc.integer({ min: NOW - 60 * MINUTE, max: NOW }),
    finished: fc.nat(1000),
    queued: fc.nat(1000),
    latencyMs: fc.option(fc.nat(1000)),
    memoryBytes: fc.constant(null),
  });
  await fc.assert(
    fc.property(fc.array(row), (rows) => {
      const series = toSeries(rows, NOW, 60 * MINUTE, MINUTE);
      const total = (values) => values.reduce((sum, value) => sum + (value ?? 0), 0);
      expect(total(series.finished)).toBe(total(rows.map(({ finished }) => finished)));
      const measured = new Set(rows.map(({ at }) => Math.floor(at / MINUTE)));
      expect(series.queued.filter((value) => value !== null)).toHaveLength(measured.size);
      expect(series.memoryBytes).toEqual(Array(61).fill(null));
    }),
  );
});
