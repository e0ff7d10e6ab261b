import type { Phrase } from './english-phrases.ts';
import { type Term, yearTerm } from './language.ts';
import {
  ancestors,
  CATEGORY,
  isCapitalised,
  namesPerson,
  nounSenses,
  realmOf,
  type Sense,
  usesAs,
} from './wordnet.ts';

/** Nouns that hold a sentence together without being what it is about. */
const EMPTY_NOUN =
  /^(thing|way|kind|sort|type|form|part|example|instance|case|number|amount|lot|variety|range|series|set|pair|rest|fact|result|order|addition|term|word|name|time|end|beginning|start|use|means|manner|role|purpose|reason|point|level|degree|majority|half|one|other|percent|chapter|section|figure|table|page|aspect|factor|feature|component|step|stage|process|area|side|top|bottom|course|matter|basis|presence|absence|lack|extent|contrast|comparison|turn|need|ability|difference|importance|today|someone|something|anything|nothing|everything|detail|portion|situation|relationship|tool|member|people|issue|idea|concept|approach|attempt|effort|place|sense|perspective)s?$/;
const CALENDAR =
  /^(January|February|March|April|May|June|July|August|September|October|November|December|\w+day|BCE?|AD|CE)$/;
const HONORIFIC =
  /^(Mr|Mrs|Ms|Miss|Dr|Sir|Lord|Lady|King|Queen|Prince|Emperor|President|Prime|General|Colonel|Captain|Governor|Professor|Pope|Saint)\.?$/;
const NUMBER_WORD =
  /^(two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|thirty|forty|fifty)$/i;
const PLURAL_ENDING = /(s|a|i|ae|[mrx]en|eet|eeth|eese|[ml]ice)$/;
const SENSES_CONSIDERED = 5;
/** A noun used this often in WordNet's sample is an everyday word. */
const EVERYDAY_USES = 150;

/** Describes phrases as terms. `vocabulary`, the text's content words, tells which sense of a word is meant. */
export function termReader(vocabulary: Set<string>): (phrase: Phrase) => Term | undefined {
  const known = new Map<string, Term | undefined>();
  return (phrase) => {
    if (phrase.type === 'number') return numberTerm(phrase);
    const id = `${phrase.type} ${textOf(phrase)}`;
    if (!known.has(id)) known.set(id, (phrase.type === 'name' ? nameTerm : nounTerm)(phrase, vocabulary));
    return known.get(id);
  };
}

function textOf({ words }: Phrase): string {
  const text = words.map((word) => word.text).join(' ');
  const [first] = words;
  const [sense] = first?.tag === 'ADJ' ? nounSenses(first.lemma) : [];
  const keepsCapital = first?.tag === 'PROPN' || (sense !== undefined && isCapitalised(sense));
  return keepsCapital ? text : text.replace(/^\p{Lu}(?=\p{Ll})/u, (capital) => capital.toLowerCase());
}

function numberTerm(phrase: Phrase): Term | undefined {
  const text = textOf(phrase);
  const { next, previous } = phrase;
  const term = { key: text, text, rarity: 0.9 };
  const isBc = /^BCE?$/.test(next?.text ?? '');
  const year = isBc ? /^\d{1,4}$/ : previous.at(-1)?.lemma === 'in' ? /^(1?\d|20)\d\d$/ : /^(1\d|20)\d\d$/;
  if (year.test(text) && (isBc || !/^(NOUN|ADJ)$/.test(next?.tag ?? ''))) return yearTerm(text, isBc);
  const isAmount = (/^\d[\d,.]*$/.test(text) || NUMBER_WORD.test(text)) && previous.at(-1)?.tag !== 'PROPN';
  if (!isAmount || next?.tag !== 'NOUN') return undefined;
  const kind = /^\d/.test(text) ? `digits ${next.lemma === 'percent'} ${text.includes('.')}` : 'number word';
  return { ...term, kind, rarity: 0.3, traits: [`unit ${next.lemma}`, `length ${text.length}`] };
}

function nounTerm(phrase: Phrase, vocabulary: Set<string>): Term | undefined {
  const text = textOf(phrase);
  const words = text.toLowerCase().split(' ');
  // The head is the last noun, or the one before "of".
  const place = words[1] === 'of' ? 0 : phrase.words.findLastIndex(({ tag }) => tag === 'NOUN');
  const written = words[place] ?? '';
  if (words.length > 3 || written.length < 3 || !/^\p{L}[\p{L} -]{2,}$/u.test(text)) return undefined;
  const head = singularOf(written, phrase.words[place]?.lemma ?? written);
  const key = words.with(place, head).join(' ');
  const ownSenses = commonSenses(key);
  if (EMPTY_NOUN.test(head) && (words.length === 1 || ownSenses.length === 0)) return undefined;
  const senses = ownSenses.length > 0 ? ownSenses : commonSenses(head);
  // A word that the dictionary knows only as another part of speech was tagged wrongly.
  const positives =
    usesAs(head, 'noun') === 0 ? ['', 'e'].map((end) => written.replace(/e(r|st)$/, end)) : [written];
  const otherUses =
    Math.max(...positives.map((form) => usesAs(form, 'adjective', 'satellite'))) + usesAs(head, 'verb') / 8;
  if (otherUses > usesAs(head, 'noun') && ownSenses.length * (words.length - 1) === 0) return undefined;

  const sense = likeliest(senses, vocabulary);
  const isMeasure = ({ category }: Sense): boolean =>
    category === CATEGORY.time || category === CATEGORY.quantity;
  if (words.length === 1 && sense && isMeasure(sense) && senses.filter(isMeasure).length * 2 > senses.length)
    return undefined;
  const broader = sense ? ancestors(sense) : [];
  const everyday = Math.min(1, Math.log1p(usesAs(head, 'noun', 'verb')) / Math.log1p(EVERYDAY_USES));
  // The tagger's lemma of a British spelling is the American one.
  const isPlural = PLURAL_ENDING.test(written) && written.slice(-3) !== head.slice(-3);
  const isPerson = sense?.category === CATEGORY.person;
  return {
    key,
    text,
    kind: `${isPlural ? 'plural' : 'singular'}${isPerson ? ' person' : ''}`,
    rarity: words.length === 1 ? 1 - everyday : (ownSenses.length > 0 ? 0.9 : 0.55) - everyday * 0.2,
    traits: [
      ...meaningTraits(sense, broader),
      ...key.split(' ').map((word) => `word ${word}`),
      `ending ${head.slice(-3)}`,
      `words ${words.length}`,
    ],
    realm: sense && realmOf(sense),
    meaning:
      ownSenses.length > 0
        ? meaningOf([...ownSenses.slice(0, 2), ...(sense ? [sense] : [])])
        : meaningOf(commonSenses(words[0] ?? '').slice(0, 2), head),
  };
}

function nameTerm(phrase: Phrase, vocabulary: Set<string>): Term | undefined {
  const text = textOf(phrase);
  const words = text.split(' ');
  if (
    !/\p{L}.*\p{L}/u.test(text) ||
    /['’]s$/.test(text) ||
    words.length > 6 ||
    words.some((word) => CALENDAR.test(word))
  )
    return undefined;
  const key = text.toLowerCase();
  if (words.length === 1 && (EMPTY_NOUN.test(key) || HONORIFIC.test(text))) return undefined;
  const head = (/^(.+?) of /.exec(key)?.[1] ?? key).split(' ').at(-1) ?? key;
  // Gaul is a place before it is one of the Gauls.
  const named = nounSenses(key).filter(isCapitalised);
  const own =
    likeliest(
      named.filter(({ isInstance }) => isInstance),
      vocabulary,
    ) ?? likeliest(named, vocabulary);
  const sense = own ?? headSense(head, words.length);
  const broader = sense ? ancestors(sense) : [];
  return {
    key,
    text,
    kind: `name ${nameKind(words, sense)}`,
    rarity: 0.85,
    traits: [...meaningTraits(sense, broader), `word ${head}`, `words ${words.length}`],
    meaning: own && meaningOf([own]),
  };
}

/** The Stamp Act is an act, but Mr. Stone is no stone. */
function headSense(head: string, wordCount: number): Sense | undefined {
  const senses = nounSenses(head);
  const [first] = senses;
  return first && wordCount > 1 && first.uses > 0 ? first : senses.find(isCapitalised);
}

function nameKind(words: string[], sense: Sense | undefined): string {
  const [first = ''] = words;
  const last = words.at(-1) ?? '';
  if (words.length === 1 && /^[\p{Lu}\d]+s?$/u.test(first)) return 'acronym';
  if (usesAs(words.join(' ').toLowerCase(), 'adjective') > 0) return 'adjective';
  if (/[^s]s$/.test(last) && nounSenses(last.toLowerCase().slice(0, -1)).length > 0 && !sense)
    return 'plural';
  if (HONORIFIC.test(first) || sense?.category === CATEGORY.person) return 'person';
  if (sense?.category === CATEGORY.location || sense?.category === CATEGORY.object) return 'place';
  if (words.length > 1 && isGivenName(first)) return 'person';
  return sense ? 'thing' : 'unknown';
}

/** A word that the dictionary lacks, or knows mainly as a name. */
function isGivenName(word: string): boolean {
  const lemma = word.toLowerCase();
  const isUnknown = usesAs(lemma, 'noun', 'adjective', 'satellite', 'verb') === 0;
  return isUnknown ? /^\p{Lu}\p{Ll}+$/u.test(word) : namesPerson(lemma);
}

/** A compound that the dictionary lacks means what its first word does, among compounds with its `head`. */
function meaningOf(senses: Sense[], head = ''): Term['meaning'] {
  const marked = (ids: string[]): string[] => ids.map((id) => id + head);
  return {
    senses: marked(senses.map(({ id }) => id)),
    parents: marked(senses.flatMap(({ parents }) => parents)),
    broader: marked(senses.flatMap(ancestors)),
  };
}

function meaningTraits(sense: Sense | undefined, broader: string[]): string[] {
  return sense ? [`category ${sense.category}`, ...broader.map((id) => `sort ${id}`)] : ['category unknown'];
}

function commonSenses(lemma: string): Sense[] {
  return nounSenses(lemma).filter((sense) => !sense.words.every((word) => /^\p{Lu}/u.test(word)));
}

/** The tagger's lemma misses Latin and Greek plurals, and words that it has never seen. */
function singularOf(word: string, lemma: string): string {
  if (lemma !== word && usesAs(lemma, 'noun') > 0) return lemma;
  const shortened = word.replace(/(?<=[^siu])s$/, '');
  if (usesAs(shortened, 'noun') > usesAs(word, 'noun')) return shortened;
  const guesses = [
    word.replace(/ae$/, 'a'),
    word.replace(/i$/, 'us'),
    word.replace(/a$/, 'um'),
    word.replace(/a$/, 'on'),
  ];
  const guess = guesses.find((form) => form !== word && usesAs(form, 'noun') > 0);
  if (word === 'bacteria' || usesAs(word, 'noun') === 0) return guess ?? shortened;
  return word;
}

/** The sense whose definition shares most with the text, leaning towards the commoner ones. */
function likeliest(senses: Sense[], vocabulary: Set<string>): Sense | undefined {
  const scored = senses.slice(0, SENSES_CONSIDERED).map((sense, rank) => {
    const definition = sense.gloss.split('; "')[0] ?? '';
    const words = definition.toLowerCase().match(/[a-z]{4,}/g) ?? [];
    const shared = words.filter((word) => vocabulary.has(word)).length;
    return { sense, score: shared / (words.length + 2) + 0.25 / (rank + 1) };
  });
  return scored.sort((a, b) => b.score - a.score)[0]?.sense;
}
