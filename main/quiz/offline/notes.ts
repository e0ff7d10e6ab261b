import { headwordOf } from '../headword.ts';
import type { Block } from '../source.ts';
import { hasHan, wordsOf } from '../words.ts';
import { isProse, type Language, type Sentence, withoutCitations } from './language.ts';

const MIN_MEANING_WORDS = 3;
/** Fewer headwords than a question has options make no glossary. */
const MIN_HEADWORDS = 4;
/** What somebody says, rather than what a term means. */
const SPEECH = /\b(I|[Mm]y|[Yy]ou|[Ww]e)\b|[我你]|[?？!！]$/;

/** The sentences of each block. In notes, a glossary's line or a list's item counts as one. */
export function readBlocks(
  blocks: Block[],
  language: Language,
  stressed: Set<string>,
  inClauses: boolean,
): Sentence[][] {
  const definitions = definitionsIn(blocks);
  const texts = blocks.map((block) => (block.isProse && !definitions.has(block) ? withFullStop(block) : ''));
  const paragraphs = language.read(texts, stressed, inClauses);
  return blocks.map((block, index) => {
    const definition = definitions.get(block);
    if (definition) return [definition];
    const sentences = paragraphs[index] ?? [];
    const last = sentences.at(-1);
    if (last && texts[index] !== block.text) last.quote = last.quote.replace(/[.。]$/, '');
    return sentences;
  });
}

function withFullStop({ text, isListItem }: Block): string {
  return isListItem && /[\p{L}\d)]$/u.test(text) ? text + (hasHan(text) ? '。' : '.') : text;
}

function definitionsIn(blocks: Block[]): Map<Block, Sentence> {
  const lines = blocks.map(({ text }) => headwordOf(text));
  const uses = Map.groupBy(lines, (line) => line?.term);
  const definitions = blocks.flatMap((block, index): [Block, Sentence][] => {
    const line = lines[index];
    // A line by itself is prose with a colon, and a headword that comes again is a speaker or a label.
    if (!line || !(lines[index - 1] ?? lines[index + 1]) || uses.get(line.term)?.length !== 1) return [];
    const meaning = withoutCitations(line.meaning);
    const isMeaning =
      isProse(meaning) && !SPEECH.test(meaning) && wordsOf(meaning).length >= MIN_MEANING_WORDS;
    return isMeaning ? [[block, definitionOf(line.term, meaning, block)]] : [];
  });
  return new Map(definitions.length < MIN_HEADWORDS ? [] : definitions);
}

function definitionOf(headword: string, meaning: string, { text, section }: Block): Sentence {
  const term = {
    key: headword.toLowerCase(),
    text: headword,
    kind: /^\d/.test(headword) ? 'year headword' : 'headword',
    rarity: 0.85,
    traits: [`section ${section}`, `ending ${headword.slice(-2)}`],
  };
  return {
    quote: text,
    text: `${headword}${hasHan(text) ? '：' : ': '}${meaning}`,
    words: new Set(wordsOf(meaning).filter((word) => word.length > (hasHan(word) ? 1 : 3))),
    mentions: [{ term, start: 0, end: headword.length, frame: '', isDefined: true, isIncidental: false }],
    clarity: 0.8,
  };
}
