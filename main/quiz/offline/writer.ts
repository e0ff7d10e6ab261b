import type { Difficulty, Draft, Question, QuizOptions } from '../quiz.ts';
import { DEFAULT_COUNT, rightOption } from '../quiz.ts';
import { headwordOf } from '../headword.ts';
import type { Block, Source } from '../source.ts';
import { lengthOf, middleOf, stretches } from '../spread.ts';
import { capitalised, overlap } from '../words.ts';
import { type Distractor, distractorsFor, type Gap, isInStem, meanTheSame } from './distractors.ts';
import { buildGlossary, type Entry, idOf, isPassingWord } from './glossary.ts';
import { joined, type Language, type Sentence } from './language.ts';
import { readBlocks } from './notes.ts';

/** Of a longer text, this much is read, in pieces from every part of it. */
const SAMPLE_CHARS = 120_000;
const SAMPLE_PIECES = 50;
/** How many of the best gaps have their distractors looked for before one is chosen. */
const SHORTLIST = 25;
/** Below this a gap is not worth asking, however thin the text. */
const MIN_MERIT = 0.02;
const EVERYDAY_RARITY = 0.25;
const SAME_QUESTION_OVERLAP = 0.5;
const MAX_SECTION_CHARS = 60;

export interface OfflineJob extends QuizOptions {
  /** Questions that must not come again. */
  asked: Question[];
  /** Words of the text that the questions should come from near. */
  near?: string;
}

interface Candidate extends Gap {
  block: Block;
  /** Where the sentence stands in the text, from 0 to 1. */
  position: number;
  merit: number;
}

interface Choice extends Candidate {
  distractors: Distractor[];
}

/** Fill-the-gap questions in the order of the text; fewer than asked for if it holds no more. */
export function writeOffline(source: Source, language: Language, job: OfflineJob): Draft[] {
  const fromSentences = write(source, language, job, false);
  if (fromSentences.length === job.count) return fromSentences;
  // A short text may have too few sentences, yet enough clauses.
  const fromClauses = write(source, language, job, true);
  return fromClauses.length > fromSentences.length ? fromClauses : fromSentences;
}

function write(
  source: Source,
  language: Language,
  { count, difficulty, asked, near }: OfflineJob,
  inClauses: boolean,
): Draft[] {
  const blocks = sample(source.blocks.filter(({ isProse, text }) => isProse || headwordOf(text)));
  const paragraphs = readBlocks(blocks, language, source.stressed, inClauses);
  const title = source.title?.toLowerCase() ?? '';
  const headings = [...new Set(blocks.map(({ section }) => section?.toLowerCase()))].join('\n');
  const glossary = buildGlossary(
    paragraphs.flat(),
    language,
    (text) => source.stressed.has(text) || headings.includes(text),
  );
  const kinds = Map.groupBy(glossary.values(), ({ term }) => term.kind);

  const usable = blocks.flatMap((block, index) =>
    (paragraphs[index] ?? []).filter(({ clarity }) => clarity > 0).map((sentence) => ({ block, sentence })),
  );
  let candidates = usable
    .flatMap(({ block, sentence }, index) =>
      sentence.mentions.flatMap((mention): Candidate[] => {
        const entry = glossary.get(idOf(mention.term));
        if (!entry) return [];
        const gap = { sentence, mention, entry };
        const clues = sentence.mentions.map(({ term }) =>
          term === mention.term ? 0 : (glossary.get(idOf(term))?.importance ?? 0),
        );
        return [
          {
            ...gap,
            block,
            position: (index + 0.5) / usable.length,
            // The quiz's title would give the answer away.
            merit: meritOf(gap, clues, language, difficulty) * (title.includes(entry.term.key) ? 0.05 : 1),
          },
        ];
      }),
    )
    .filter(
      (candidate) => candidate.merit >= MIN_MERIT && !asked.some((question) => repeats(candidate, question)),
    );

  const focus = usable.findIndex(({ sentence }) => near?.endsWith(sentence.quote));
  const chosen: Choice[] = [];
  const timesUsed = (entry: Entry): number =>
    chosen.filter(({ distractors }) => distractors.some((other) => other.entry === entry)).length;
  const complete = (candidate: Candidate): Choice[] => {
    const distractors = distractorsFor(
      candidate,
      kinds.get(candidate.entry.term.kind) ?? [],
      difficulty,
      timesUsed,
    );
    return distractors ? [{ ...candidate, distractors }] : [];
  };
  for (let slot = 0; slot < count; slot++) {
    const [target, shares] =
      focus < 0 ? [(slot + 0.5) / count, count] : [focus / usable.length, DEFAULT_COUNT];
    const appeal = (candidate: Candidate): number =>
      candidate.merit * nearness(candidate, target, shares) * novelty(candidate, chosen);
    const shortlist = ranked(candidates, appeal).values().flatMap(complete).take(SHORTLIST).toArray();
    const [best] = ranked(shortlist, (choice) => appeal(choice) * (0.7 + weakestOf(choice.distractors)));
    if (!best) break;
    chosen.push(best);
    candidates = candidates.filter(
      (other) => other.entry.term.key !== best.entry.term.key && !saysTheSame(other.sentence, best.sentence),
    );
  }
  return chosen
    .sort((a, b) => a.position - b.position)
    .map((choice) => draftOf(withLeadIn(choice, chosen), language, source.title));
}

/** Shows the sentence that "it" or "they" points to, unless that would give an answer away. */
function withLeadIn(choice: Choice, chosen: Choice[]): Choice {
  const { leansOn, mentions } = choice.sentence;
  if (!leansOn || chosen.some((other) => saysTheSame(other.sentence, leansOn))) return choice;
  const sentence = joined(leansOn, choice.sentence);
  const led = {
    ...choice,
    sentence,
    mention: sentence.mentions[mentions.indexOf(choice.mention)] ?? choice.mention,
  };
  return [choice, ...choice.distractors].some(({ entry }) => isInStem(entry, led)) ? choice : led;
}

function sample(all: Block[]): Block[] {
  // Even steps through a text that repeats itself could land on the same words each time.
  const seen = new Set<string>();
  const blocks = all.filter(({ text }) => !seen.has(text) && seen.add(text));
  if (lengthOf(blocks) <= SAMPLE_CHARS) return blocks;
  return stretches(blocks, SAMPLE_PIECES).flatMap((stretch) =>
    middleOf(stretch, SAMPLE_CHARS / SAMPLE_PIECES),
  );
}

/** A good gap hides a key term, in a clear sentence whose other terms point to it. */
function meritOf(gap: Gap, clues: number[], language: Language, difficulty: Difficulty): number {
  const { sentence, mention, entry } = gap;
  if (isInStem(entry, gap)) return 0;
  const index = sentence.mentions.indexOf(mention);
  const [previous, next] = [sentence.mentions[index - 1], sentence.mentions[index + 1]];
  const joints = [
    previous && sentence.text.slice(previous.end, mention.start),
    next && sentence.text.slice(mention.end, next.start),
  ];
  const isListed = joints.some((joint) => joint !== undefined && language.listSeparator.test(joint));
  const isEchoed = entry.term.key
    .split(/[ -]/)
    .some((word) => word.length > 3 && sentence.text.toLowerCase().split(word.slice(0, 6)).length > 2);
  const support = Math.min(1, 0.5 + clues.reduce((sum, clue) => sum + clue, 0) / 4);
  const definitionBonus = { easy: 2.2, medium: 1.8, hard: 0.7 }[difficulty];
  const familiarity = entry.sentences.length ** { easy: 0.15, medium: 0, hard: -0.3 }[difficulty];
  return (
    sentence.clarity *
    entry.importance *
    familiarity *
    (mention.isDefined ? definitionBonus : support) *
    (mention.isIncidental ? 0.25 : 1) *
    (entry.isSubject && !mention.isDefined ? 0.15 : 1) *
    (isPassingWord(entry) ? 0.55 : 1) *
    (entry.term.rarity < EVERYDAY_RARITY && !entry.isTaught ? 0.5 : 1) *
    (isListed ? 0.55 : 1) *
    (isEchoed ? 0.4 : 1)
  );
}

/** 1 inside the share of the text around `target`, and falling away outside it. */
function nearness({ position }: Candidate, target: number, shares: number): number {
  const sharesAway = Math.max(0, Math.abs(position - target) * shares - 0.5);
  return 1 / (1 + sharesAway) ** 2;
}

/** Keeps a quiz from being all dates, from asking for one thing under two names, or from answering itself. */
function novelty({ entry, sentence }: Candidate, chosen: Choice[]): number {
  const isFigure = ({ term }: Entry): boolean => /^\d/.test(term.text);
  return chosen.reduce((factor, other) => {
    if (isMentioned(entry, other.sentence) && isMentioned(other.entry, sentence)) return factor * 0.2;
    if (meanTheSame(entry, other.entry)) return factor * 0.5;
    return isFigure(entry) && isFigure(other.entry) ? factor * 0.6 : factor;
  }, 1);
}

function isMentioned({ term }: Entry, { mentions }: Sentence): boolean {
  return mentions.some((mention) => mention.term.key === term.key);
}

function weakestOf(distractors: Distractor[]): number {
  return Math.max(0, Math.min(...distractors.map(({ plausibility }) => plausibility)));
}

function saysTheSame(a: Sentence, b: Sentence): boolean {
  return (
    a.text.includes(b.text) || b.text.includes(a.text) || overlap(a.words, b.words) >= SAME_QUESTION_OVERLAP
  );
}

function repeats({ sentence, entry }: Candidate, question: Question): boolean {
  return (
    question.quote.includes(sentence.quote) ||
    (sentence.quote.includes(question.quote) && question.quote !== '') ||
    capitalised(rightOption(question)) === capitalised(entry.term.text)
  );
}

function ranked<T>(items: T[], score: (item: T) => number): T[] {
  return items
    .map((item) => ({ item, score: score(item) }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}

function draftOf(
  { sentence, mention, entry, block, distractors }: Choice,
  language: Language,
  title?: string,
): Draft {
  const shown = ({ term }: Entry): string => (mention.start === 0 ? capitalised(term.text) : term.text);
  const { section = '' } = block;
  const isWorthNaming =
    section !== title && section.length <= MAX_SECTION_CHARS && !/[.!?。]\s/.test(section);
  return {
    question: language.gapped(sentence.text.slice(0, mention.start), sentence.text.slice(mention.end)),
    answer: shown(entry),
    distractors: distractors.map((distractor) => shown(distractor.entry)),
    explanation: language.explain(sentence.text, isWorthNaming ? section : undefined),
    quote: sentence.quote,
  };
}
