import { run } from '../processes/launch.ts';

const CHECK_TIMEOUT_MS = 30_000;

/** The output of a program that should answer at once. */
export function check(program: { command: string; args: string[]; cwd?: string }): Promise<string> {
  return run({ ...program, signal: AbortSignal.timeout(CHECK_TIMEOUT_MS) });
}
