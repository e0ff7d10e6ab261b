import { setTimeout as sleep } from 'node:timers/promises';
import type { RunContext } from '../tasks/runner.ts';
import { ModelError } from './failure.ts';

const RETRIES = 3;
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;

/** The only retry layer: LangChain's and the OpenAI client's are off, so attempts never multiply. */
export async function withRetries<Result>(
  attempt: () => Promise<Result>,
  { signal, emit }: RunContext,
): Promise<Result> {
  for (let retry = 1; ; retry++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ModelError) || !error.transient || retry > RETRIES) throw error;
      // The jitter spreads out calls that were refused together.
      const waitMs = error.retryAfterMs ?? FIRST_WAIT_MS * 2 ** (retry - 1) * (1 + Math.random() / 4);
      if (waitMs > LONGEST_WAIT_MS) throw error;
      const cause = error.status ? `answered ${error.status}` : 'dropped the connection';
      const seconds = Math.round(waitMs / 1000);
      emit({ type: 'progress', text: `The model ${cause}. Retry ${retry} of ${RETRIES} in ${seconds} s.` });
      await sleep(waitMs, undefined, { signal });
    }
  }
}
