import i18next from 'i18next';

/** The largest unit that `amount` reaches, or else the last. */
function fit<Unit>(amount: number, units: [Unit, number][]): { unit: Unit; value: number } {
  const [unit, size] = units.reduce((best, next) => (Math.abs(amount) >= best[1] ? best : next));
  return { unit, value: amount / size };
}

const TIME_UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
];

function formatUnit({ unit, value }: { unit: string; value: number }): string {
  return formatNumber(value, { style: 'unit', unit, maximumFractionDigits: value < 10 ? 1 : 0 });
}

export function formatNumber(value: number, options?: Intl.NumberFormatOptions): string {
  return value.toLocaleString(i18next.language, options);
}

export function formatDuration(ms: number): string {
  return formatUnit(fit<string>(ms, [...TIME_UNITS, ['millisecond', 1]]));
}

export function formatBytes(bytes: number): string {
  return formatUnit(
    fit(bytes, [
      ['gigabyte', 1e9],
      ['megabyte', 1e6],
      ['kilobyte', 1e3],
      ['byte', 1],
    ]),
  );
}

export function formatDateTime(at: number): string {
  return new Date(at).toLocaleString(i18next.language, { dateStyle: 'medium', timeStyle: 'medium' });
}

export function formatRelative(offsetMs: number): string {
  const { unit, value } = fit(offsetMs, TIME_UNITS);
  const format = new Intl.RelativeTimeFormat(i18next.language, { style: 'narrow', numeric: 'auto' });
  return format.format(Math.trunc(value), unit);
}

/** Port 0 asks for any free one, so the one that was found is shown, or else nothing. */
export function portInUse(asked: number | undefined, url = ''): number | undefined {
  return asked || Number(URL.parse(url)?.port) || undefined;
}
