import type { Runner } from '../tasks/runner.ts';

/** A running program, as the agent whose work it does sees it. */
export interface Program {
  runner: Runner;
  /** Rejects with the reason when the program is not well. */
  probe(signal: AbortSignal): Promise<{ memoryBytes?: number }>;
}

/** Awaits one launch of a project, and lasts until that process ends. */
export interface Reception extends AsyncDisposable {
  /** Tells the process where to report. */
  env: Record<string, string>;
  /** Resolves once it has reported, which is when it counts as ready. */
  arrived: Promise<Program>;
}
