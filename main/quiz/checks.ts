import type { Draft } from './quiz.ts';
import { hasHan, overlap, sentencesOf, wordsOf } from './words.ts';

const CATCH_ALL =
  /\b(all|none|both|neither|any|either) of (the )?(above|below|these|them|those|(other )?(options|answers|choices))\b|^(both|neither|all|none)$|^(both )?[a-d],? (and|or|&) [a-d]$|(以上|上述).{0,4}(都|皆|均|全|所有)|^(都|全部?)(不)?(是|对|正确)$|toutes les réponses|aucune des réponses|(todas|ninguna de) las anteriores|(alle|keine) der (oben )?genannten/i;
const NAMES_A_LETTER =
  /\b([Oo]ption|[Cc]hoice|[Aa]nswer( is)?) \(?[A-D]\b(?! [a-z]{4,})|(选项|答案是?) ?[A-D]/;
const SAME_WORDING = 0.85;
const SAME_POINT = 0.4;
const NEAR_QUOTE = 0.6;
const TRANSLATED_SHARE = 0.25;
const STEM_LETTERS = 5;
const MIN_QUOTE_WORDS = 3;
const MAX_QUOTE_SENTENCES = 3;

type Asked = Pick<Draft, 'question' | 'answer' | 'quote'>;

/** Why a question cannot go into the quiz, worded for the model that wrote it. */
export function faultOf(draft: Draft, asked: Asked[]): string | undefined {
  const options = [draft.answer, ...draft.distractors].map(comparable);
  if (new Set(options).size !== 4 || options.includes('')) return 'The four options must all differ.';
  if (options.some((option) => CATCH_ALL.test(option))) return 'No option may refer to the other options.';
  if (draft.explanation === '') return 'Each question needs a sentence that says why.';
  if (NAMES_A_LETTER.test(draft.explanation)) return 'The explanation must not name an option by letter.';
  const [isAnswerShown, ...areOthersShown] = options.map((option) => contains(draft.question, option));
  if (isAnswerShown && !areOthersShown.includes(true)) return 'The question must not contain its answer.';
  if (asked.some((other) => isSameQuestion(draft, other))) return 'Each question must test a different fact.';
  return undefined;
}

/** Signs stay, because "C" is not "C++" and "-1" is not "1". */
function comparable(option: string): string {
  return option
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^(the|an?) (?!and |or )|[.。]$/g, '')
    .trim();
}

function contains(text: string, words: string): boolean {
  const needle = wordsOf(words).join(' ');
  return needle.length > 2 && ` ${wordsOf(text).join(' ')} `.includes(` ${needle} `);
}

function isSameQuestion(a: Asked, b: Asked): boolean {
  const wording = overlap(new Set(wordsOf(a.question)), new Set(wordsOf(b.question)));
  if (comparable(a.answer) !== comparable(b.answer)) return wording >= SAME_WORDING;
  return wording >= SAME_POINT || (a.quote !== '' && a.quote === b.quote);
}

/**
 * The passage's own sentences that hold the claimed words, whatever their case, spacing and punctuation.
 * A misquotation counts only if the sentence that it resembles also holds the answer.
 */
export function findQuote(claimed: string, answer: string, passage: string): string | undefined {
  const words = wordsOf(claimed);
  if (words.length < MIN_QUOTE_WORDS) return undefined;
  const sentences = sentencesOf(passage);
  const wanted = lettersOf(claimed);
  for (let length = 1; length <= MAX_QUOTE_SENTENCES; length++) {
    const runs = sentences.map((_, start) => sentences.slice(start, start + length).join(''));
    const found = runs.find((run) => lettersOf(run).includes(wanted));
    if (found) return found.trim();
  }
  const resembles = (sentence: string): boolean =>
    overlap(new Set(words), new Set(wordsOf(sentence))) >= NEAR_QUOTE;
  return sentences.find((sentence) => resembles(sentence) && holdsAnswer(sentence, answer))?.trim();
}

/** For a question that came without a quote: the sentence that has its answer and most else of it. */
export function findSupport({ question, answer }: Asked, passage: string): string | undefined {
  const [answerStems, questionStems] = [stemsOf(answer), stemsOf(question).difference(stemsOf(answer))];
  const scored = sentencesOf(passage).map((sentence) => {
    const stems = stemsOf(sentence);
    const hasAnswer =
      holdsAnswer(sentence, answer) || stems.intersection(answerStems).size * 2 > answerStems.size;
    return { sentence, score: hasAnswer ? stems.intersection(questionStems).size : 0 };
  });
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)[0]
    ?.sentence.trim();
}

/** The beginnings of a text's weighty words. */
function stemsOf(text: string): Set<string> {
  const weighty = wordsOf(text).filter((word) => word.length >= (hasHan(word) ? 2 : STEM_LETTERS));
  return new Set(weighty.map((word) => word.slice(0, STEM_LETTERS)));
}

/** Whether a quote has any weighty word in common with its question. A question in another language is trusted. */
export function bearsOn(quote: string, { question, answer }: Asked, passage: string): boolean {
  const words = wordsOf(`${question} ${answer}`);
  const known = new Set(wordsOf(passage));
  const isTranslated = words.filter((word) => known.has(word)).length < words.length * TRANSLATED_SHARE;
  return (
    isTranslated ||
    holdsAnswer(quote, answer) ||
    [...stemsOf(`${question} ${answer}`)].some((stem) => lettersOf(quote).includes(stem))
  );
}

export function holdsAnswer(quote: string, answer: string): boolean {
  return lettersOf(quote).includes(lettersOf(comparable(answer)));
}

function lettersOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '');
}
