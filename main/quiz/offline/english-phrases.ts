import model from 'wink-eng-lite-web-model';
import winkNLP from 'wink-nlp';
import { namesPerson, nounSenses, usesAs } from './wordnet.ts';

export interface Word {
  text: string;
  lemma: string;
  /** A Universal Dependencies part of speech. */
  tag: string;
  start: number;
  end: number;
}

/** A noun with its classifying modifiers, a name, or a number. */
export interface Phrase {
  type: 'noun' | 'name' | 'number';
  words: Word[];
  previous: Word[];
  next?: Word;
}

const nlp = winkNLP(model, ['sbd', 'pos']);

/** Adjectives that sort things into kinds (cellular, kinetic) rather than describe them (large). */
const CLASSIFYING = /(al|ic|ar|ary|ory|ive|ous|an|ile|ent)$/;
const DESCRIBING =
  /^(several|various|numerous|different|similar|particular|specific|typical|additional|original|actual|usual|final|initial|previous|recent|present|current|special|individual|essential|basic|clear|regular|popular|serious|enormous|famous|obvious|necessary|entire|frequent|excellent|subsequent|massive|effective|extensive|substantial|crucial|critical|vital|dramatic|occasional|sufficient|prominent|dear|near|real|equal|general|local|normal)$/;
/** The tokenizer reads on past a citation, and past words such as "mass." that could be abbreviations. */
const MISSED_BREAK = /(?<=[.!?](?:\[\w{1,3}\]){1,5}|\b(?:[a-z]{3,}|Sun|BCE?|AD|CE)\.) (?=\p{Lu})/u;
const PLURAL = /[^siu]s$/;
const NAME_LINK = /^(of|de|da|van|von|bin|al|la|du|the)$/;

export function splitSentences(paragraph: string): string[] {
  return nlp
    .readDoc(paragraph)
    .sentences()
    .out()
    .flatMap((sentence) => sentence.split(MISSED_BREAK))
    .map((sentence) => sentence.replace(/^(\[\w+\]\s*)+/, '').trim());
}

export function tagWords(sentence: string): Word[] {
  const tokens = nlp.readDoc(sentence).tokens();
  /* eslint-disable @typescript-eslint/unbound-method -- wink's accessors are plain functions */
  const tags = tokens.out(nlp.its.pos);
  const lemmas = tokens.out(nlp.its.lemma as typeof nlp.its.value);
  /* eslint-enable @typescript-eslint/unbound-method */
  let end = 0;
  const words: Word[] = [];
  tokens.out().forEach((text, index) => {
    const start = sentence.indexOf(text, end);
    const word = {
      text,
      lemma: (lemmas[index] ?? text).toLowerCase(),
      tag: tags[index] ?? 'X',
      start,
      end: start + text.length,
    };
    const last = words.at(-1);
    const isHyphenated =
      start === end && (text === '-' || last?.text.endsWith('-')) && !text.startsWith('--');
    if (last && isHyphenated) {
      const tag = word.tag === 'NOUN' || word.tag === 'PROPN' ? word.tag : 'ADJ';
      words[words.length - 1] = {
        ...word,
        tag,
        text: last.text + text,
        lemma: last.text.toLowerCase() + word.lemma,
        start: last.start,
      };
    } else words.push(word);
    end = word.end;
  });
  return withMainVerb(words);
}

/** In "Plants store glucose" the tagger sees only nouns. The verb is the first that agrees with the one before. */
function withMainVerb(words: Word[]): Word[] {
  const comma = words.findIndex(({ text }) => text === ',');
  const isFirstClause = /^[CS]CONJ$/.test(words[comma + 1]?.tag ?? '') && comma > 0;
  const clause = isFirstClause ? words.slice(0, comma) : words;
  if (clause.some(({ tag }) => tag === 'VERB' || tag === 'AUX')) return words;
  const verb = clause.findIndex(({ text, lemma, tag }, index) => {
    const [subject, next] = [clause[index - 1], clause[index + 1]];
    if (tag !== 'NOUN' || !subject || !/^(NOUN|PROPN)$/.test(subject.tag)) return false;
    const agrees = PLURAL.test(subject.text) !== PLURAL.test(text) && usesAs(lemma, 'verb') > 1;
    return (
      takesObject(subject, { text, lemma }, next) || (agrees && next?.tag !== 'PUNCT' && next?.text !== 'of')
    );
  });
  return words.map((word, index) => (index === verb ? { ...word, tag: 'VERB' } : word));
}

/** `isName` decides whether a word's capital makes it a name. */
export function phrasesOf(
  tagged: Word[],
  isName: (word: string) => boolean,
  stressed: Set<string>,
): Phrase[] {
  const words = tagged.map((word, index) => ({
    ...word,
    tag: checkedTag(word, tagged[index - 1], tagged[index + 1], isName),
  }));
  const phrases: Phrase[] = [];
  for (let start = 0; start < words.length;) {
    const [type, end] = setPhraseAt(words, start, stressed) ?? phraseAt(words, start);
    if (type) {
      phrases.push({
        type,
        words: words.slice(start, end),
        previous: words.slice(0, start),
        next: words[end],
      });
    }
    start = end;
  }
  return phrases;
}

/** The tagger takes most capitalised words for names, and many verbs for nouns. */
function checkedTag(
  { text, lemma, tag }: Word,
  previous: Word | undefined,
  next: Word | undefined,
  isName: (word: string) => boolean,
): string {
  const opensSentence = !previous || /^["“:]$/.test(previous.text);
  if (/^\p{Lu}/u.test(text) && /^(NOUN|PROPN|ADJ|VERB|X)$/.test(tag)) {
    if (
      isName(text) ||
      (next?.tag === 'PROPN' && (namesPerson(lemma) || nounSenses(`${lemma} ${next.lemma}`).length > 0)) ||
      (!opensSentence && (previous.tag === 'PROPN' || next?.tag === 'PROPN' || next?.text === 'of'))
    )
      return 'PROPN';
    if (!opensSentence) return 'X';
    if (tag === 'PROPN')
      return usesAs(lemma, 'adjective', 'satellite') > usesAs(lemma, 'noun') ? 'ADJ' : 'NOUN';
  } else if (tag === 'PROPN') return 'NOUN';
  if (tag === 'NOUN' && /^(which|who)$/.test(previous?.text ?? '') && usesAs(lemma, 'verb') > 0)
    return 'VERB';
  if (/^(word|term)$/.test(text) && previous?.lemma === 'the') return 'X';
  // As in "through seafloor spreading."
  if (text.endsWith('ing') && previous?.tag === 'NOUN' && next?.text === '.' && usesAs(text, 'noun') > 0)
    return 'NOUN';
  const followsNoun = previous?.tag === 'NOUN' || previous?.tag === 'PROPN';
  if (tag === 'NOUN' && followsNoun && takesObject(previous, { text, lemma }, next)) return 'VERB';
  if (tag === 'NOUN' && followsNoun && usesAs(lemma, 'verb') > usesAs(lemma, 'noun')) {
    return nounSenses(`${previous.lemma} ${lemma}`).length > 0 ? tag : 'VERB';
  }
  return tag;
}

/** As in "Romans overthrew their king", or in "exceptions signal errors", since a plural can only end a compound. */
function takesObject(subject: Word, { text, lemma }: Pick<Word, 'text' | 'lemma'>, next?: Word): boolean {
  if (/^(the|an?|their|its|his|her)$/.test(next?.text ?? '')) return true;
  return next?.tag === 'NOUN' && usesAs(lemma, 'verb') > 0 && PLURAL.test(subject.text) !== PLURAL.test(text);
}

/** Terms that grammar alone would split: "quantity demanded", "law of supply". */
function setPhraseAt(words: Word[], start: number, stressed: Set<string>): ['noun', number] | undefined {
  const length = [3, 2].find((size) => {
    const run = words.slice(start, start + size);
    const text = run.map((word) => word.text.toLowerCase()).join(' ');
    const isCommon =
      run.length === size &&
      run.every(({ tag }) => /^(NOUN|ADJ|VERB|ADP)$/.test(tag)) &&
      run.some(({ tag }) => tag === 'NOUN');
    return isCommon && (stressed.has(text) || (size === 3 && nounSenses(text).length > 0));
  });
  return length === undefined ? undefined : ['noun', start + length];
}

function phraseAt(words: Word[], start: number): [Phrase['type'] | undefined, number] {
  const tagAt = (index: number): string | undefined => words[index]?.tag;
  let end = start;
  if (tagAt(start) === 'NUM') return ['number', start + 1];
  if (isEponym(words, start)) return ['noun', start + 2];
  if (tagAt(start) === 'PROPN') {
    while (tagAt(end) === 'PROPN' || linksName(words, end)) end++;
    return ['name', end];
  }
  if (isModifier(words, start)) end++;
  const firstNoun = end;
  while (tagAt(end) === 'NOUN') {
    const noun = words[end++];
    // Only the last noun of a compound is plural.
    if (noun && PLURAL.test(noun.text)) break;
  }
  return end > firstNoun ? ['noun', end] : [undefined, start + 1];
}

/** As in "the Calvin cycle". */
function isEponym(words: Word[], index: number): boolean {
  const [name, noun, next] = words.slice(index, index + 3);
  const follows = words[index - 1]?.lemma === 'the' && noun?.tag === 'NOUN' && next?.tag !== 'NOUN';
  return follows && name?.tag === 'PROPN' && namesPerson(name.text.toLowerCase());
}

function linksName(words: Word[], index: number): boolean {
  const [link, next, afterNext] = words.slice(index, index + 3);
  if (link?.text === 'and') return next?.text === 'of' && linksName(words, index + 1);
  if (/^[IVX]+$/.test(link?.text ?? '')) return true;
  if (!NAME_LINK.test(link?.text ?? '')) return false;
  if (link?.text === 'the' && words[index - 1]?.text !== 'of') return next?.text === 'Great';
  return next?.tag === 'PROPN' || (link?.text === 'of' && next?.text === 'the' && afterNext?.tag === 'PROPN');
}

function isModifier(words: Word[], index: number): boolean {
  const [word, noun] = words.slice(index, index + 2);
  if (!word || noun?.tag !== 'NOUN' || !/^(ADJ|VERB)$/.test(word.tag)) return false;
  const text = word.text.toLowerCase();
  if (nounSenses(`${text} ${noun.lemma}`).length > 0) return true;
  return word.tag === 'ADJ' && (text.includes('-') || CLASSIFYING.test(text)) && !DESCRIBING.test(text);
}
