import type { Language, Sentence, Term } from './language.ts';

/** A term, and what the whole text shows about it. */
export interface Entry {
  term: Term;
  /** How much the text is about it. Around 1 for a key term. */
  importance: number;
  /** The text defines it or stresses it. */
  isTaught: boolean;
  /** The whole text is about it, so it fits many gaps and is guessed in all. */
  isSubject: boolean;
  /** It stands by itself in a statement somewhere, so it is no stray piece of a heading, a formula or a longer term. */
  isSound: boolean;
  frames: Set<string>;
  sentences: Sentence[];
  /** Keys of the terms that the text equates with it. */
  aliases: Set<string>;
  /** Keys of the terms that the text lists beside it. */
  siblings: Set<string>;
  /** Its traits, weighted by their rarity and scaled to unit length. */
  profile: Map<string, number>;
}

export type Glossary = Map<string, Entry>;

/** A term in this share of the sentences is the text's subject. */
const SUBJECT_SHARE = 0.15;
const COUNTABLE_REALMS = ['thing', 'being'];
const MIN_SUBJECT_USES = 6;
const KEY_TERM_USES = 6;

/** Names and dates are worth knowing even when they come once. */
export function isFact({ kind }: Term): boolean {
  return /^(name|year)/.test(kind);
}

/** An ordinary word that the text never dwells on, or a mere doer such as "economists". */
export function isPassingWord({ term, isTaught, sentences }: Entry): boolean {
  return !isTaught && !isFact(term) && (sentences.length < 3 || term.kind.endsWith('person'));
}

export function idOf({ kind, text }: Term): string {
  return `${kind} ${text}`;
}

/** `stressed` holds what the author set in bold or put in a heading. */
export function buildGlossary(
  sentences: Sentence[],
  language: Language,
  isStressed: (text: string) => boolean,
): Glossary {
  const uses = sentences.flatMap((sentence) =>
    sentence.mentions.map((mention, index) => ({ sentence, mention, next: sentence.mentions[index + 1] })),
  );
  const usesByKey = Map.groupBy(uses, ({ mention }) => mention.term.key);
  const statements = sentences.filter(({ clarity }) => clarity > 0).length;
  // In a short text even a key term comes only once or twice.
  const keyUses = Math.max(2, Math.min(KEY_TERM_USES, statements / KEY_TERM_USES));
  const glossary: Glossary = new Map();
  const links = { aliases: new Map<string, Set<string>>(), siblings: new Map<string, Set<string>>() };
  const linked = (links: Map<string, Set<string>>, key: string): Set<string> =>
    links.getOrInsert(key, new Set());

  for (const { sentence, mention, next } of uses) {
    const { term } = mention;
    const between = sentence.text.slice(mention.end, next?.start);
    const relation = language.alias.test(between)
      ? links.aliases
      : language.listSeparator.test(between) && links.siblings;
    if (next && relation) {
      linked(relation, term.key).add(next.term.key);
      linked(relation, next.term.key).add(term.key);
    }
    if (glossary.has(idOf(term)) || sentence.clarity === 0) continue;

    const all = usesByKey.get(term.key) ?? [];
    const standalone = all.filter((use) => !use.mention.isIncidental && use.sentence.clarity > 0).length;
    const isDefined = all.some((use) => use.mention.isDefined);
    const isTaught = isDefined || isStressed(term.text.toLowerCase());
    const recurrence = Math.min(
      1,
      Math.log1p(standalone + (all.length - standalone) / 3) / Math.log1p(keyUses),
    );
    glossary.set(idOf(term), {
      term,
      importance:
        (0.15 + term.rarity) *
        (Math.max(recurrence, isFact(term) && standalone > 0 ? 0.5 : 0) + (isTaught ? 0.5 : 0)),
      isTaught,
      isSubject: !isDefined && all.length >= Math.max(MIN_SUBJECT_USES, statements * SUBJECT_SHARE),
      isSound: standalone > 0,
      frames: new Set([
        '',
        ...(COUNTABLE_REALMS.includes(term.realm ?? '') ? ['a'] : []),
        ...all.map((use) => (use.mention.term.kind === term.kind ? use.mention.frame : 'a')),
      ]),
      sentences: all.map((use) => use.sentence),
      aliases: linked(links.aliases, term.key),
      siblings: linked(links.siblings, term.key),
      profile: new Map(),
    });
  }
  weighTraits([...glossary.values()]);
  return glossary;
}

function weighTraits(entries: Entry[]): void {
  const holders = Map.groupBy(
    entries.flatMap(({ term }) => [...new Set(term.traits)]),
    (trait) => trait,
  );
  for (const { term, profile } of entries) {
    // A trait that no other term has cannot make two terms alike.
    const weights = [...new Set(term.traits)].map((trait): [string, number] => {
      const count = holders.get(trait)?.length ?? 1;
      return [trait, count === 1 ? 1 : Math.log1p(entries.length / count)];
    });
    const length = Math.hypot(...weights.map(([, weight]) => weight));
    for (const [trait, weight] of weights) profile.set(trait, weight / length);
  }
}

/** How easily one term passes for the other, from 0 to 1. */
export function likeness(a: Entry, b: Entry): number {
  let sum = 0;
  for (const [trait, weight] of a.profile) sum += weight * (b.profile.get(trait) ?? 0);
  return sum;
}
