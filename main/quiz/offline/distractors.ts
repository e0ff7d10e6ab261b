import type { Difficulty } from '../quiz.ts';

import { type Entry, isFact, isPassingWord, likeness } from './glossary.ts';
import type { Mention, Sentence } from './language.ts';

export interface Gap {
  sentence: Sentence;
  mention: Mention;
  entry: Entry;
}

export interface Distractor {
  entry: Entry;
  plausibility: number;
}

const DISTRACTORS = 3;
/** A term that the text uses with this share of the stem's words may well be true in the gap too. */
const SAME_CLAIM_SHARE = 0.5;
const PERSONAL_NAME = /^name (person|unknown)$/;
const LIKENESS_WEIGHT: Record<Difficulty, number> = { easy: 0.3, medium: 1, hard: 1.5 };

/** The three terms that best pass for the answer without being right, or nothing if the text has too few. */
export function distractorsFor(
  gap: Gap,
  sameKind: Entry[],
  difficulty: Difficulty,
  timesUsed: (entry: Entry) => number,
): Distractor[] | undefined {
  const { entry: answer, mention } = gap;
  const ranked = sameKind
    .filter((entry) => entry.frames.has(mention.frame))
    .map((entry) => ({
      entry,
      plausibility:
        likeness(answer, entry) * LIKENESS_WEIGHT[difficulty] +
        Math.min(entry.importance, 1) * 0.45 +
        (answer.isTaught && entry.isTaught ? 0.2 : 0) +
        (areListedTogether(answer, entry) ? 0.3 : 0) -
        (areWorldsApart(answer, entry) ? 0.35 : 0) -
        (isPassingWord(entry) ? 0.1 : 0) -
        (entry.isSound ? 0 : 0.25) -
        (entry.isSubject && !isFact(entry.term) ? 0.7 : 0) -
        Math.abs(answer.term.rarity - entry.term.rarity) * 0.2 -
        timesUsed(entry) * 0.12,
    }))
    .sort((a, b) => b.plausibility - a.plausibility);

  const chosen: Distractor[] = [];
  for (const distractor of ranked) {
    const { entry } = distractor;
    const others = [answer, ...chosen.map((other) => other.entry)];
    if (others.some((other) => meanTheSame(other, entry)) || isInStem(entry, gap) || alsoFits(entry, gap))
      continue;
    if (chosen.push(distractor) === DISTRACTORS) return chosen;
  }
  return undefined;
}

function areWorldsApart({ term: a }: Entry, { term: b }: Entry): boolean {
  return a.realm !== undefined && b.realm !== undefined && a.realm !== b.realm;
}

function areListedTogether(a: Entry, b: Entry): boolean {
  return a.siblings.has(b.term.key) || !a.siblings.isDisjointFrom(b.siblings);
}

/** Synonyms, a thing and its sort, a name and its short form. */
export function meanTheSame(a: Entry, b: Entry): boolean {
  const covers = ({ term: wide }: Entry, { term: narrow }: Entry): boolean =>
    narrow.key.includes(wide.key) ||
    (!narrow.key.includes(' ') &&
      wide.key.split(' ').some((word) => word.length > 4 && narrow.key.endsWith(word))) ||
    initialsOf(narrow.key) === wide.key ||
    wide.key.split(' ').every((word) => narrow.key.split(' ').includes(word)) ||
    shareAny(wide.meaning?.senses, narrow.meaning?.senses) ||
    shareAny(wide.meaning?.senses, narrow.meaning?.broader);
  const mayBeOnePerson =
    PERSONAL_NAME.test(a.term.kind) && shareAny(a.term.key.split(' '), b.term.key.split(' '));
  return a.aliases.has(b.term.key) || mayBeOnePerson || covers(a, b) || covers(b, a);
}

function shareAny(a: string[] = [], b: string[] = []): boolean {
  return a.some((item) => b.includes(item));
}

function initialsOf(key: string): string {
  return key.replace(/\b(of|the|and) /g, '').replace(/(\w)\w*[ -]?/g, '$1');
}

/** Whether the words around the gap already hold the term. */
export function isInStem({ term }: Entry, { sentence, mention }: Gap): boolean {
  const stem = `${sentence.text.slice(0, mention.start)} ${sentence.text.slice(mention.end)}`.toLowerCase();
  return stem.includes(term.key) || stem.includes(term.text.toLowerCase());
}

function alsoFits(entry: Entry, { sentence, mention, entry: answer }: Gap): boolean {
  // Where the sentence defines nothing, a near synonym of an ordinary word reads just as well.
  const isOrdinary = !mention.isDefined && !answer.isTaught && !answer.term.kind.startsWith('name');
  if (isOrdinary && shareAny(answer.term.meaning?.parents, entry.term.meaning?.parents)) return true;
  const answerWords = new Set([...sentence.words].filter((word) => answer.term.key.includes(word)));
  const claim = sentence.words.difference(answerWords);
  const [before, after] = surroundings(sentence, mention);
  return entry.sentences.some(
    (other) =>
      claim.intersection(other.words).size >= Math.max(2, claim.size * SAME_CLAIM_SHARE) ||
      other.mentions.some((use) => {
        if (use.term.key !== entry.term.key) return false;
        const [otherBefore, otherAfter] = surroundings(other, use);
        return (before !== '' && before === otherBefore) || (after !== '' && after === otherAfter);
      }),
  );
}

/** About three words either side of a mention, or nothing where the sentence has fewer. */
function surroundings({ text }: Sentence, { start, end }: Mention): [string, string] {
  const reach = /\p{sc=Han}/u.test(text) ? 5 : 16;
  return [
    start < reach ? '' : text.slice(start - reach, start),
    end + reach > text.length ? '' : text.slice(end, end + reach),
  ];
}
