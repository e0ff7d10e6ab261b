import { SkepError } from './errors.ts';

const MiB = 1024 * 1024;

const DEFAULTS = {
  requestBytes: 32 * MiB,
  jsonDepth: 100,
  jsonItems: 500_000,
  skillFiles: 5_000,
  skillBytes: 200 * MiB,
  definitionBytes: 2 * MiB,
  scanDepth: 8,
  concurrentTasks: 16,
  queuedTasks: 10_000,
  queuedBytes: 512 * MiB,
  listedBytes: 32 * MiB,
  taskTimeoutMs: 10 * 60_000,
  negotiationSummaryChars: 10_000,
};

/** `changes` reads like `skillFiles=20000,jsonDepth=200`. */
function limitsWith(changes = ''): typeof DEFAULTS {
  const changed = changes.match(/[^,\s]+/g)?.map((change): [string, number] => {
    const [, name = '', value] = /^(\w+)=([1-9]\d{0,14})$/.exec(change) ?? [];
    if (Object.hasOwn(DEFAULTS, name)) return [name, Number(value)];
    throw new SkepError(
      'bad-limit',
      `SKEP_LIMITS cannot use "${change}". Write NAME=NUMBER, with one of ${Object.keys(DEFAULTS).join(', ')}.`,
    );
  });
  return { ...DEFAULTS, ...Object.fromEntries(changed ?? []) };
}

/** docs/security.md says what each one bounds. */
export const LIMITS: Readonly<typeof DEFAULTS> = limitsWith(process.env.SKEP_LIMITS);
