const wordSegmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
const sentenceSegmenter = new Intl.Segmenter(undefined, { granularity: 'sentence' });

/** The segmenter ends a sentence after these. */
const ABBREVIATION = /\b(\p{Lu}|Mrs?|Ms|Dr|St|Mt|Prof|Gen|vs|e\.g|i\.e)\. $/u;

/** The lower-case words of a text in any language. */
export function wordsOf(text: string): string[] {
  return [...wordSegmenter.segment(text.toLowerCase())].flatMap(({ segment, isWordLike }) =>
    isWordLike ? [segment] : [],
  );
}

/** Sentences with their trailing spaces, so that joining them gives the text back. */
export function sentencesOf(text: string): string[] {
  const sentences: string[] = [];
  for (const { segment } of sentenceSegmenter.segment(text)) {
    const continues = ABBREVIATION.test(sentences.at(-1)?.slice(-8) ?? '');
    sentences.push(continues ? sentences.pop() + segment : segment);
  }
  return sentences;
}

/** The share of their words that two sets have in common, from 0 to 1. */
export function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = a.intersection(b).size;
  return shared === 0 ? 0 : shared / (a.size + b.size - shared);
}

/** Leaves words such as "pH" and "mRNA" alone. */
export function capitalised(text: string): string {
  return text.replace(/^\p{Ll}(?!\p{Lu})/u, (letter) => letter.toUpperCase());
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function hasHan(text: string): boolean {
  return /\p{sc=Han}/u.test(text);
}
