import type { Runner } from '../tasks/runner.ts';

export const echoRunner: Runner = {
  run: ({ messages }) => Promise.resolve({ state: 'completed', parts: messages.at(-1)?.parts ?? [] }),
};
