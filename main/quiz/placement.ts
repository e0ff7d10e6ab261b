import { hash } from 'node:crypto';
import { type Draft, type Letter, LETTERS, type Question } from './quiz.ts';

/** Where each answer goes: every letter as often as any other, give or take one, in no guessable order. */
export function answerLetters(count: number, seed: string): Letter[] {
  const cycle = shuffled(LETTERS, seed);
  const letters = Array.from({ length: Math.ceil(count / cycle.length) }, () => cycle).flat();
  return shuffled(letters.slice(0, count), `order ${seed}`);
}

export function place(draft: Draft, letter: Letter): Question {
  const { question, answer, distractors, explanation, quote } = draft;
  const options = shuffled(distractors, question).toSpliced(LETTERS.indexOf(letter), 0, answer);
  return { question, options, answer: letter, explanation, quote, ...(quote ? {} : { beyondSource: true }) };
}

/** Seeded, so that the same text gives the same quiz. */
function shuffled<T>(items: readonly T[], seed: string): T[] {
  return items
    .map((item, index) => ({ item, rank: hash('sha256', `${index} ${seed}`) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ item }) => item);
}
