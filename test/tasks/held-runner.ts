import { expect } from 'vitest';
import type { RunContext, RunInput, RunResult } from '../../main/tasks/runner.ts';
import { textOf } from '../../main/tasks/task.ts';
import { userMessage } from '../support/engine.ts';

export const callerId = 'alice';
export const done = (text: string): RunResult => ({ state: 'completed', parts: [{ kind: 'text', text }] });
export const say = (text: string, extra = {}) => ({ callerId, message: userMessage(text), ...extra });

/** A runner whose runs the test ends by hand. */
export function heldRunner() {
  const runs: (RunInput & RunContext & PromiseWithResolvers<RunResult> & { text: string })[] = [];
  const run = (input: RunInput, context: RunContext) => {
    const held = Promise.withResolvers<RunResult>();
    runs.push({ ...input, ...context, ...held, text: textOf(input.messages.at(-1)!.parts) });
    return held.promise;
  };
  const nth = async (index: number) => {
    await expect.poll(() => runs[index], { interval: 2 }).toBeDefined();
    return runs[index]!;
  };
  return { run, runs, nth };
}
