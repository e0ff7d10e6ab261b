import { franc } from 'franc-min';
import type { Block } from './source.ts';
import { middleOf, stretches } from './spread.ts';

const SAMPLES = 5;
const SAMPLE_CHARS = 400;
const MIN_CHARS = 150;
/** Chinese prose is full of Latin terms, which take far more letters than its own words take characters. */
const HAN_SHARE = 0.2;
/** The commonest English words make up about a fifth of any English prose. */
const ENGLISH_SHARE = 0.1;

/** The text's language as a BCP 47 tag, unless there is too little to tell. */
export function detectLanguage(blocks: Block[]): string | undefined {
  const sample = stretches(
    blocks.filter(({ isProse }) => isProse),
    SAMPLES,
  )
    .flatMap((stretch) => middleOf(stretch, SAMPLE_CHARS))
    .map(({ text }) => text)
    .join(' ');
  const count = (pattern: RegExp): number => sample.match(pattern)?.length ?? 0;
  const han = count(/\p{sc=Han}/gu);
  if (han > count(/\p{L}/gu) * HAN_SHARE) return count(/\p{sc=Hiragana}/gu) > han / 10 ? 'ja' : 'zh';
  // Letter statistics often take technical English, with its Latin words, for French or Spanish.
  if (count(/\b(the|of|and|to|is|are|that|with|from|by)\b/gi) > count(/\p{L}+/gu) * ENGLISH_SHARE)
    return 'en';
  const code = franc(sample, { minLength: MIN_CHARS });
  return code === 'und' ? undefined : new Intl.Locale(code).language;
}
