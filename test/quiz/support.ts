import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import type { Model } from '../../main/models/model.ts';
import { LETTERS, type Quiz } from '../../main/quiz/quiz.ts';
import { createQuizRunner } from '../../main/runners/quiz.ts';
import type { Message, Part } from '../../main/tasks/task.ts';
import { recordingContext } from '../models/run-context.ts';

export const BEES_PATH = 'skills/quiz-generation/sample.md';
export const BEES = readFileSync(BEES_PATH, 'utf8');
export const EARTH = readFileSync('test/fixtures/texts/earth.zh.md', 'utf8');
export const ONE_SENTENCE = 'Generate a quiz from this text: The heart is the pump that drives the blood.';

export function said(content: string | Part[], role: Message['role'] = 'user'): Message {
  return {
    messageId: 'm',
    role,
    parts: typeof content === 'string' ? [{ kind: 'text', text: content }] : content,
  };
}

interface RunOptions {
  model?: Model;
  instructions?: string;
  context?: ReturnType<typeof recordingContext>;
}

export function run(
  messages: Message[],
  { model, instructions = 'Teach.', context = recordingContext() }: RunOptions = {},
) {
  const runner = createQuizRunner({ model: async () => model, skill: () => ({ instructions }) });
  const ids = { taskId: 't', contextId: 'c', callerId: 'owner' };
  return runner.run({ ...ids, messages, metadata: {}, earlier: async () => [] }, context);
}

export async function quizFrom(content: string | Part[], options?: RunOptions) {
  const result = await run([said(content)], options);
  if (result.state !== 'completed') throw new Error(result.prompt);
  return result.parts.find((part) => part.kind === 'data')!.data as Quiz;
}

/** What code promises of every quiz. */
export function expectSound({ questions }: Quiz, count = 10) {
  expect(new Set(questions.map(({ question }) => question)).size).toBe(count);
  expect(questions.map(({ options }) => new Set(options).size)).toEqual(Array(count).fill(4));
  const perLetter = LETTERS.map((letter) => questions.filter(({ answer }) => answer === letter).length);
  expect(Math.max(...perLetter) - Math.min(...perLetter)).toBeLessThanOrEqual(1);
}

/** Which fifths of `text` the questions come from. */
export function fifthsCovered({ questions }: Quiz, text: string) {
  return new Set(
    questions.map(({ quote }) => Math.floor(((text.indexOf(quote) + quote.length / 2) / text.length) * 5)),
  ).size;
}
