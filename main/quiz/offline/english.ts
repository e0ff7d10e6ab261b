import { GAP } from '../quiz.ts';
import { capitalised } from '../words.ts';
import { type Phrase, phrasesOf, splitSentences, tagWords, type Word } from './english-phrases.ts';
import { termReader } from './english-terms.ts';
import {
  clarityOf,
  isInBrackets,
  isProse,
  type Language,
  linked,
  type Mention,
  type Term,
  withoutCitations,
} from './language.ts';
import { isMainlyName, sortsNamedBy, usesAs } from './wordnet.ts';

const MIN_WORDS = 6;
const IDEAL_MIN_WORDS = 12;
const IDEAL_MAX_WORDS = 30;
const MAX_WORDS = 48;
const CONTENT_TAG = /^(NOUN|PROPN|VERB|ADJ|NUM)$/;
const CONNECTIVE =
  /^((However|Therefore|Thus|Hence|Moreover|Furthermore|Also|Additionally|Finally|First|Second|Third|Next|Then|Meanwhile|Instead|Indeed|Similarly|Likewise|Consequently|Nevertheless|Nonetheless|Still|Again|Conversely|For (example|instance)|In (fact|addition|contrast|short|turn|other words)|By contrast|As a result|Of course|On the other hand),|But|And|Yet|So(?! (far|long|much|many))),? (?=\p{L})/u;

const FAULTS: [RegExp, number][] = [
  [/^(Notice|Note|Remember|Recall|Suppose|Imagine|Consider|See|Click|Visit|Watch)\b|:\w+:/, 0],
  [/^[^\p{Lu}]|[^.]$|\b(\p{Lu}|Co|Inc|Ltd|St|Mt|vs?)\.$/u, 0],
  [/\b(image|photo(graph)?|picture|illustration|diagram|graph|map) (shows|depicts|illustrates)\b/, 0],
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
const POINTING = /^(He|She|It|They|His|Her|Its|Their|This|These|Such|Both)\b|^\w+ (this|these)\b/;
const NAMING_THE_LAST =
  /^(This|That|These|Such|It|They)( \w+){0,2} (is|are|was|were)( \w+)? (called|known as|termed|referred to as) [^,]{3,40}\.$/;
/** Before "and", a comma among the last words means a list rather than a clause. */
const CLAUSE_BREAK = /; (?:and |but )?|, (?:while|whereas|but|although|yet) |(?<!,[^,]{0,30}), and /g;
const DEPENDENT = /^(If|When|While|Although|Because|Since|As|After|Before|Unless|Once)\b[^,]*$/;
const NAMING = /\b(called|known as|termed|named|referred to as|dubbed|the term)( an?| the)? ["“]?$/;
/** A term of several words that a sentence introduces, which grammar alone might split. */
const INTRODUCED =
  /(?<=\b((called|known as|termed)( an?| the)?|call (this|these) .{1,200} (an?|the)) )(?!(an?|the|for|on|by|to|in) )[a-z-]+( [a-z-]+){1,2}(?=\.$)/g;
const CALLING = /\bcall (this|these) .+ (an?|the) $/;
const DEFINING =
  /^(,? (is|are|was|were) (an?|the|defined|any)\b| (refers?|means?|describes?|occurs? when)\b| are ([\w-]+ ){1,3}(that|which|where|who) |, (an?|the) )/;
const SUBJECT_START = /^((An?|The) )?$/;
const EXAMPLES = /\b(such as|including|like|for example|for instance|e\.g\.),? [^.;]{0,40}$/;

export const english: Language = {
  read(paragraphs, stressed, inClauses) {
    const tagged = paragraphs.map((paragraph) =>
      splitSentences(paragraph).flatMap((quote) => {
        const bare = withoutCitations(withoutLoneQuotationMark(quote));
        const whole = CONNECTIVE.test(bare) ? capitalised(bare.replace(CONNECTIVE, '')) : bare;
        return (inClauses ? clausesOf(whole) : [whole]).map((text) => ({
          quote,
          text,
          words: tagWords(text),
        }));
      }),
    );
    const allWords = tagged.flat().flatMap(({ words }) => words.slice(1));
    const termOf = termReader(
      new Set(allWords.filter(isContent).flatMap(({ text, lemma }) => [text, lemma])),
    );
    const setPhrases = stressed.union(
      new Set(tagged.flat().flatMap(({ text }) => text.match(INTRODUCED) ?? [])),
    );
    const isName = nameTest(Map.groupBy(allWords, ({ text }) => text));

    return tagged.map((sentences) =>
      linked(
        sentences.map(({ quote, text, words }) => ({
          quote,
          text,
          words: new Set(words.filter(isContent).map(({ lemma }) => lemma)),
          mentions: phrasesOf(words, isName, setPhrases).flatMap((phrase) => {
            const term = termOf(phrase);
            return term ? [mentionOf(term, phrase, text)] : [];
          }),
          clarity: isProse(text) && isStatement(words) ? clarityOf(text, FAULTS) * brevity(words) : 0,
        })),
        POINTING,
        NAMING_THE_LAST,
      ),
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

/** Cuts a sentence wherever both sides are statements with a subject of their own. */
function clausesOf(sentence: string): string[] {
  for (const { 0: joint, index } of sentence.matchAll(CLAUSE_BREAK)) {
    const halves = [
      `${sentence.slice(0, index)}.`,
      sentence.slice(index + joint.length).replace(CONNECTIVE, ''),
    ];
    const [first = '', second = ''] = halves.map(capitalised);
    const [left, right] = [tagWords(halves[0] ?? ''), tagWords(halves[1] ?? '')];
    const hasSubject = /^(DET|NOUN|PROPN|ADJ|NUM)$/.test(right[0]?.tag ?? '') && !POINTING.test(second);
    const standAlone = [left, right].every((words) => isStatement(words) && brevity(words) > 0);
    if (hasSubject && standAlone && isProse(first) && !DEPENDENT.test(first))
      return [first, ...clausesOf(second)];
  }
  return [sentence];
}

function isContent({ tag }: Word): boolean {
  return CONTENT_TAG.test(tag);
}

/** A capitalised word is a name if the text mostly capitalises it, if the dictionary does, or if no dictionary has it. */
function nameTest(seenMidSentence: Map<string, Word[]>): (word: string) => boolean {
  const names = [...seenMidSentence.keys()].filter((word) => /^\p{Lu}/u.test(word));
  const namedSorts = new Set(names.flatMap((name) => sortsNamedBy(name.toLowerCase())));
  return (word) => {
    const lower = word.toLowerCase();
    if (/^.+\p{Lu}/u.test(word)) return true;
    const [asName = 0, asWord = 0] = [word, lower].map((form) => seenMidSentence.get(form)?.length);
    if (asName + asWord > 0) return asName > asWord;
    // Beside Mars and Venus, Mercury is no metal.
    if (isMainlyName(lower) || sortsNamedBy(lower).some((sort) => namedSorts.has(sort))) return true;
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
  return Math.min(1, IDEAL_MAX_WORDS / length, (length / IDEAL_MIN_WORDS) ** 1.5);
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
