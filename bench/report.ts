export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

function figure(value: number) {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

/** The median, then the lowest and highest. */
export function spread(values: number[], unit = '') {
  const range =
    values.length > 1 ? ` (${figure(Math.min(...values))} to ${figure(Math.max(...values))})` : '';
  return `${figure(median(values))}${unit}${range}`;
}

export interface Goal {
  atLeast?: number;
  atMost?: number;
}

/** Each round's figure is divided by the other side's of the same round, so a noisy moment hits both. */
export function compare(
  work: string,
  unit: string,
  ours: number[],
  theirs: number[],
  { atLeast, atMost }: Goal = {},
) {
  const ratios = ours.map((value, round) => value / theirs[round]!);
  const holds = median(ratios) >= (atLeast ?? 0) && median(ratios) <= (atMost ?? Infinity);
  const goal = atLeast ? `at least ${atLeast}` : atMost ? `at most ${atMost}` : '';
  console.log(
    `| ${work} | ${spread(ours, unit)} | ${spread(theirs, unit)} | ${spread(ratios)} | ${goal && `${goal}: ${holds ? 'holds' : 'MISSED'}`} |`,
  );
}

/** Takes the measurements in turn, `rounds` times over, and returns each one's series. */
export async function inTurns<Name extends string>(
  rounds: number,
  measures: Record<Name, () => Promise<number>>,
) {
  const entries = Object.entries<() => Promise<number>>(measures);
  const series = entries.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, [, measure]] of entries.entries()) series[index]!.push(await measure());
  }
  return Object.fromEntries(entries.map(([name], index) => [name, series[index]!])) as Record<Name, number[]>;
}

export async function milliseconds(work: () => Promise<unknown>) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
