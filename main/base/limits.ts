const MiB = 1024 * 1024;

/** Default limits. docs/security.md lists them and says how to raise them. */
export const LIMITS = {
  requestBytes: 32 * MiB,
  jsonDepth: 100,
  skillFiles: 5_000,
  skillBytes: 200 * MiB,
  definitionBytes: 2 * MiB,
  scanDepth: 8,
  concurrentTasks: 16,
  queuedTasks: 10_000,
  queuedBytes: 512 * MiB,
  taskTimeoutMs: 10 * 60_000,
  negotiationSummaryChars: 10_000,
} as const;
