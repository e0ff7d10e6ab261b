/** Something that a gap could hide. */
export interface Term {
  /** The same for the singular and the plural. */
  key: string;
  /** As it is shown among the options. */
  text: string;
  /** Only terms of one kind stand together as options. */
  kind: string;
  /** From 0 for an everyday word to 1 for a technical term or a name. */
  rarity: number;
  /** The broad class of thing that it is, where that is known. Mixing these makes a silly option. */
  realm?: string;
  /** Facts of meaning and form. Terms that share rare traits pass for each other. */
  traits: string[];
  /** What the term may mean, what that is directly a sort of, and all that it is a sort of. */
  meaning?: { senses: string[]; parents: string[]; broader: string[] };
}

export interface Mention {
  term: Term;
  start: number;
  end: number;
  /** The grammar around it, such as its article. A distractor must have been seen in the same frame. */
  frame: string;
  /** The sentence says what the term means. */
  isDefined: boolean;
  /** It is one of several examples, or an aside, so the sentence does not single it out. */
  isIncidental: boolean;
}

export interface Sentence {
  /** As the source has it. */
  quote: string;
  /** Without citations and opening connectives. Mentions point into this. */
  text: string;
  /** Its content words. */
  words: Set<string>;
  mentions: Mention[];
  /** How well it reads out of context, from 0 (not a statement at all) to 1. */
  clarity: number;
  /** The sentence before, if this one opens with a word such as "it" that points there. */
  leansOn?: Sentence;
}

/** What the offline writer needs to know of a language. */
export interface Language {
  /**
   * The sentences of each paragraph. What the author `stressed` is kept whole, as one term. With `inClauses`, each
   * clause that can stand alone is a sentence.
   */
  read(paragraphs: string[], stressed: Set<string>, inClauses: boolean): Sentence[][];
  /** Matches the words between two names for one thing. */
  alias: RegExp;
  /** Matches the words between two items of a list. */
  listSeparator: RegExp;
  gapped(before: string, after: string): string;
  explain(sentence: string, section: string | undefined): string;
}

const CITATION =
  /\s?(\(\[link\]\)|\[(\d+([,–-] ?\d+)*|[a-z]|[a-z]+ needed|note \d+|来源请求)\]|[(（]\s*[)）])/g;
const NOT_PROSE =
  /https?:|www\.|\w@\w|[\\{}<>|=_^[\]#*~©\t]|\$[^\d]|\.{3}|…|\w\/\w+\/|\w\(|(^|\s)--?[a-z]|ISBN|doi:/;
const MAX_LEAD_CHARS = 180;
const PAIRS = ['()', '（）', '“”', '《》', '「」'];

export function yearTerm(year: string, isBc: boolean): Term {
  const traits = [`century ${year.slice(0, -2)}`, `decade ${year.slice(0, -1)}`];
  return { key: year, text: year, kind: isBc ? 'year BC' : 'year', rarity: 0.9, traits };
}

export function withoutCitations(sentence: string): string {
  // Removing a citation can leave empty brackets, hence twice.
  return sentence.replace(CITATION, '').replace(CITATION, '').trim();
}

/** False for formulas, addresses, code, and fragments cut out of a quotation or a bracket. */
export function isProse(text: string): boolean {
  const count = (mark = ''): number => text.split(mark).length - 1;
  return (
    !NOT_PROSE.test(text) &&
    count('"') % 2 === 0 &&
    PAIRS.every(([open, close]) => count(open) === count(close))
  );
}

/** `pointing` matches a sentence that needs the one before, and `naming` one that only gives a name to it. */
export function linked(sentences: Sentence[], pointing: RegExp, naming: RegExp): Sentence[] {
  return sentences.map((sentence, index) => {
    const previous = sentences[index - 1];
    if (!previous?.clarity || previous.text.length > MAX_LEAD_CHARS || previous.quote === sentence.quote)
      return sentence;
    if (naming.test(sentence.text) && isProse(sentence.text))
      return { ...joined(previous, sentence), clarity: Math.sqrt(previous.clarity) };
    return pointing.test(sentence.text) && !pointing.test(previous.text)
      ? { ...sentence, leansOn: previous }
      : sentence;
  });
}

/** Two sentences as one, in which only the second has terms to hide. */
export function joined(first: Sentence, second: Sentence): Sentence {
  const space = first.text.endsWith('。') ? '' : ' ';
  const shift = first.text.length + space.length;
  return {
    quote: first.quote + space + second.quote,
    text: first.text + space + second.text,
    words: first.words.union(second.words),
    mentions: second.mentions.map((each) => ({ ...each, start: each.start + shift, end: each.end + shift })),
    clarity: second.clarity,
  };
}

export function isInBrackets(before: string): boolean {
  return /[(（][^)）]*$/.test(before);
}

/** The product of the factors whose pattern the text matches. */
export function clarityOf(text: string, faults: [RegExp, number][]): number {
  return faults.reduce((clarity, [pattern, factor]) => (pattern.test(text) ? clarity * factor : clarity), 1);
}
