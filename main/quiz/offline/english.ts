import { GAP } from '../quiz.ts';
import { capitalised } from '../words.ts';
import { type Phrase, phrasesOf, splitSentences, tagWords, type Word } from './english-phrases.ts';
import { termReader } from './english-terms.ts';
import {
  clarityOf,
  isInBrackets,
  isProse,
  type Language,
  type Mention,
  type Term,
  withoutCitations,
} from './language.ts';
import { usesAs } from './wordnet.ts';

const MIN_WORDS = 8;
const IDEAL_MAX_WORDS = 30;
const MAX_WORDS = 48;
const CONTENT_TAG = /^(NOUN|PROPN|VERB|ADJ|NUM)$/;
const CONNECTIVE =
  /^((However|Therefore|Thus|Hence|Moreover|Furthermore|Also|Additionally|Finally|First|Second|Third|Next|Then|Meanwhile|Instead|Indeed|Similarly|Likewise|Consequently|Nevertheless|Nonetheless|Still|Again|Conversely|For (example|instance)|In (fact|addition|contrast|short|turn|other words)|By contrast|As a result|Of course|On the other hand),|But|And|Yet|So(?! (far|long|much|many))),? (?=\p{L})/u;

const FAULTS: [RegExp, number][] = [
  [/^(Notice|Note|Remember|Recall|Suppose|Imagine|Consider|See|Click|Visit|Watch)\b|:\w+:/, 0],
  [/^[^\p{Lu}]|[^.]$|\b\p{Lu}\.$/u, 0],
  [
    /\b(Fig(ure|\.)|Table|Chapter|Section|Exercise|pp?\.|[Vv]ol\.) ?\d|\bet al\b|\b(Retrieved|Copyright|rights reserved|credit)\b|^\w+, \p{Lu}\./u,
    0,
  ],
  [
    /\b(this|next|previous|following|last) (chapter|section|book|figure|table|page|video|link|article|paper)\b/i,
    0,
  ],
  [
    /^([^,]{0,40}, )?(he|she|it|they|his|her|its|their|this|these|that|those|such|both|here|the (latter|former|other|same|rest)|another|others?)\b/i,
    0.35,
  ],
  [/\b(this|these|above|below|latter|former|following)\b/i, 0.75],
  [/\b(I|[Mm]y|me|[Yy]our?|[Ww]e|[Ll]et)\b/, 0.45],
  [/\b(he|she|his|her|him)\b/, 0.85],
  [/["“]|;|--|:/, 0.8],
];
const NAMING = /\b(called|known as|termed|named|referred to as|dubbed|the term)( an?| the)? ["“]?$/;
const CALLING = /\bcall (this|these) .+ (an?|the) $/;
const DEFINING =
  /^(,? (is|are|was|were) (an?|the|defined|any)\b| (refers?|means?|describes?|occurs? when)\b|, (an?|the) )/;
const SUBJECT_START = /^((An?|The) )?$/;
const EXAMPLES = /\b(such as|including|like|for example|for instance|e\.g\.),? [^.;]{0,40}$/;

export const english: Language = {
  read(paragraphs, stressed) {
    const tagged = paragraphs.map((paragraph) =>
      splitSentences(paragraph).map((quote) => {
        const text = withoutCitations(withoutLoneQuotationMark(quote)).replace(CONNECTIVE, '');
        return { quote, text, words: tagWords(text) };
      }),
    );
    const allWords = tagged.flat().flatMap(({ words }) => words.slice(1));
    const termOf = termReader(
      new Set(allWords.filter(isContent).flatMap(({ text, lemma }) => [text, lemma])),
    );
    const isName = nameTest(Map.groupBy(allWords, ({ text }) => text));

    return tagged.map((sentences) =>
      sentences.map(({ quote, text, words }) => {
        const stem = CONNECTIVE.test(quote) ? capitalised(text) : text;
        return {
          quote,
          text: stem,
          words: new Set(words.filter(isContent).map(({ lemma }) => lemma)),
          mentions: phrasesOf(words, isName, stressed).flatMap((phrase) => {
            const term = termOf(phrase);
            return term ? [mentionOf(term, phrase, stem)] : [];
          }),
          clarity: isProse(text) && isStatement(words) ? clarityOf(stem, FAULTS) * brevity(words) : 0,
        };
      }),
    );
  },
  alias:
    /^(,? \(?(or|also (called|known as)|known as|called|abbreviated)( an?| the)? | \((an? |the )?|, (an?|the) | (is|are) (an? |the |called )?)$/,
  listSeparator: /^(,|,? (and|or)|, as well as) (an? |the )?$/,
  // "An _____" would rule out every option that starts with a consonant, and "_____ (ATP)" all but one.
  gapped: (before, after) =>
    `${before.replace(/\b(a)n? $/i, '$1(n) ')}${GAP}${after.replace(/^ \(\p{Lu}{2,}s?\)/u, '')}`,
  explain: (sentence, section) => `${section ? `The section “${section}”` : 'The text'} says: “${sentence}”`,
};

/** The first or last sentence of a speech carries one of its two marks. */
function withoutLoneQuotationMark(sentence: string): string {
  return sentence.match(/["“”]/g)?.length === 1 ? sentence.replace(/^["“”]\s*|["”]$/, '') : sentence;
}

function isContent({ tag }: Word): boolean {
  return CONTENT_TAG.test(tag);
}

/** A capitalised word is a name if the text mostly capitalises it, or if no dictionary has it. */
function nameTest(seenMidSentence: Map<string, Word[]>): (word: string) => boolean {
  return (word) => {
    const lower = word.toLowerCase();
    if (/^.+\p{Lu}/u.test(word)) return true;
    const [asName = 0, asWord = 0] = [word, lower].map((form) => seenMidSentence.get(form)?.length);
    if (asName + asWord > 0) return asName > asWord;
    const forms = [lower, lower.replace(/s$/, ''), lower.replace(/(es|ed|ing|a)$/, '')];
    return forms.every((form) => usesAs(form, 'noun', 'verb', 'adjective', 'satellite') === 0);
  };
}

function isStatement(words: Word[]): boolean {
  const [first, second] = words;
  const opening = first?.text.toLowerCase() ?? '';
  const takesObject = /^(DET|PRON|SCONJ)$/.test(second?.tag ?? '') && second?.lemma !== 'that';
  const isCommand =
    usesAs(opening, 'verb') > (takesObject ? 0 : 3 * usesAs(opening, 'noun', 'adjective', 'satellite') + 10);
  const lowerCase = words.filter(({ text }) => /^\p{Ll}/u.test(text));
  const hasVerb = words.filter(({ tag }) => tag !== 'ADV').some(isFiniteVerb);
  return hasVerb && !isCommand && lowerCase.length > words.length * 0.4;
}

function isFiniteVerb({ text, lemma, tag }: Word, index: number, words: Word[]): boolean {
  const previous = words[index - 1]?.text;
  const followsNoun = /^(NOUN|PROPN)$/.test(words[index - 1]?.tag ?? '');
  const isVerb =
    tag === 'AUX' || tag === 'VERB' || (followsNoun && usesAs(lemma, 'verb') > usesAs(lemma, 'noun'));
  const opensAside =
    previous === ',' && text.endsWith('ed') && /^(ADP|PART|SCONJ)$/.test(words[index + 1]?.tag ?? '');
  return isVerb && previous !== undefined && previous !== 'to' && !text.endsWith('ing') && !opensAside;
}

function brevity(words: Word[]): number {
  const { length } = words.filter(({ tag }) => tag !== 'PUNCT');
  if (length < MIN_WORDS || length > MAX_WORDS) return 0;
  return Math.min(1, IDEAL_MAX_WORDS / length, length / (MIN_WORDS + 4));
}

function mentionOf(term: Term, phrase: Phrase, sentence: string): Mention {
  const start = phrase.words[0]?.start ?? 0;
  const end = phrase.words.at(-1)?.end ?? 0;
  const [before, after] = [sentence.slice(0, start), sentence.slice(end)];
  const isModifier =
    phrase.type !== 'number' && (/^(NOUN|PROPN|NUM)$/.test(phrase.next?.tag ?? '') || after.startsWith('/'));
  const isQualified =
    phrase.type !== 'number' && /^(ADJ|NOUN|PROPN)$/.test(phrase.previous.at(-1)?.tag ?? '');
  const sharesItsNoun = phrase.previous.at(-1)?.tag === 'CCONJ' && phrase.previous.at(-2)?.tag === 'ADJ';
  const isIdiom =
    phrase.type === 'noun' && /\b(in|on|by|at) $/.test(before) && /^ (of|to|with)\b/.test(after);
  return {
    term,
    start,
    end,
    frame: frameOf(term, phrase),
    isDefined:
      NAMING.test(before) ||
      (CALLING.test(before) && after === '.') ||
      (SUBJECT_START.test(before) && DEFINING.test(after)),
    isIncidental:
      isInBrackets(before) || EXAMPLES.test(before) || isModifier || isQualified || sharesItsNoun || isIdiom,
  };
}

/** "A water" and "in Senate" give a distractor away, so the article is the frame. */
function frameOf(term: Term, { type, previous }: Phrase): string {
  const article = previous.findLast(({ tag }) => tag !== 'ADJ' && tag !== 'ADV');
  if (type === 'number') return '';
  if (type === 'name') return /^(the|an?)$/.test(article?.lemma ?? '') ? 'the' : 'bare';
  if (term.kind.startsWith('plural') || /^(type|kind|sort|form)$/.test(previous.at(-2)?.lemma ?? ''))
    return '';
  if (/^(an?|each|every|one|another)$/.test(article?.lemma ?? '')) return 'a';
  return /^(the|its|their|his|her|our|this|that|['’]s)$/i.test(article?.text ?? '') ? '' : 'bare';
}
