import type { Block } from './source.ts';
import { lengthOf, middleOf, stretches } from './spread.ts';
import { hasHan, sentencesOf } from './words.ts';

/** A part of the text that goes to the model alone, and how many questions it should yield. */
export interface Passage {
  text: string;
  count: number;
}

export interface Reading {
  passages: Passage[];
  /** The text is too short to support every question by itself. */
  isThin: boolean;
}

/** One a call repeats the instructions too often; more than two makes the slowest call slow. */
const QUESTIONS_PER_PASSAGE = 2;
const PASSAGE_CHARS = 2400;
const MIN_PASSAGE_CHARS = 300;
const MIN_CHARS_PER_QUESTION = 160;
/** A Chinese character says about as much as three letters, and costs as many tokens. */
const LETTERS_PER_HAN = 3;

export function passagesOf(blocks: Block[], count: number, maxChars = PASSAGE_CHARS): Reading {
  const density = blocks.filter(({ text }) => hasHan(text)).length > blocks.length / 2 ? LETTERS_PER_HAN : 1;
  const length = lengthOf(blocks) * density;
  const chars = Math.min(maxChars, PASSAGE_CHARS) / density;
  const wanted = Math.max(
    1,
    Math.min(Math.ceil(count / QUESTIONS_PER_PASSAGE), Math.floor(length / MIN_PASSAGE_CHARS)),
  );

  // Cutting a whole book into sentences would be wasted, so it is narrowed down by paragraph first.
  const near = stretches(blocks, wanted).flatMap((stretch) => middleOf(stretch, chars * 2));
  const sentences = near.flatMap(({ text }) =>
    sentencesOf(`${text}\n`).map((sentence) => ({ text: sentence })),
  );
  const texts = stretches(sentences, wanted)
    .map((stretch) =>
      middleOf(stretch, chars)
        .map(({ text }) => text)
        .join('')
        .trim(),
    )
    .filter(Boolean);

  const shares = texts.length > 0 ? texts : [''];
  const before = (index: number): number => Math.round((index * count) / shares.length);
  return {
    passages: shares.map((text, index) => ({ text, count: before(index + 1) - before(index) })),
    isThin: length < count * MIN_CHARS_PER_QUESTION,
  };
}
