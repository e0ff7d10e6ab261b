import { sentencesOf } from '../../main/quiz/words.ts';

export interface Item {
  quote: string;
  question: string;
  answer: string;
  wrong: string[];
  why: string;
}

export const passageIn = (prompt: string) => /<text>\n([^]*)\n<\/text>/.exec(prompt)?.[1] ?? '';
export const countIn = (prompt: string) => Number(/Write (\d+) multiple-choice/.exec(prompt)?.[1]);

/** What a well-behaved model might write: a question of a usual length for each sentence not yet asked about. */
export function itemsFor(prompt: string): Item[] {
  return sentencesOf(passageIn(prompt))
    .map((sentence) => sentence.trim().split(' '))
    .filter((words) => words.length >= 10)
    .map((words) => {
      const ending = words.slice(-3).join(' ');
      return {
        quote: words.slice(-9).join(' '),
        question: `Which words complete "${words.slice(0, -3).slice(-14).join(' ')}"?`,
        answer: ending,
        wrong: ['a first wrong ending', 'a second wrong ending', 'a third wrong ending'],
        why: `The chapter states this directly, in a sentence that closes with ${ending}`,
      };
    })
    .filter(({ question }) => !prompt.includes(question))
    .slice(0, countIn(prompt));
}

export const replyWith = (questions: unknown[]) => JSON.stringify({ questions });
