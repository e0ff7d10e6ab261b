import { stem } from 'porter2';
import stopword from 'stopword';

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

const STOP_WORDS = new Set([...stopword.eng, ...stopword.zho].map(stem));

/** Words that people use to ask for anything at all, and which so say little about the skill that is wanted. */
const ASKING_WORDS = new Set(
  `generate create write give find help need want please provide show tell use based following new any
   specific information detail work look know good best top not no so just will does why when its us able try
   帮 帮忙 帮助 需要 想 要 给 生成 创建 写 提供 一个 一份 一下 一些 这个 这些 关于 可以 能`
    .split(/\s+/)
    .map(stem),
);

/** Words for what a task comes in. Most skills mention some, whatever they do with it. */
const MEDIUM_WORDS = new Set(
  stemsOf(
    'text file document attached pdf html markdown docx json csv 根据 下文 文本 文章 这篇文章 文件 文档',
  ),
);

/** The stems of a text's words, in order. Identifiers such as `pdf_tables` and `PdfTables` come apart. */
export function stemsOf(text: string): string[] {
  const spaced = text
    .normalize('NFKC')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/[_.]/g, ' ')
    .replaceAll('’', "'")
    .toLowerCase();
  return Array.from(segmenter.segment(spaced), ({ segment, isWordLike }) =>
    isWordLike ? stem(segment) : '',
  ).filter(Boolean);
}

/** The distinct stems that carry meaning, in order. */
export function termsOf(stems: string[]): string[] {
  return [...new Set(stems)].filter((word) => !STOP_WORDS.has(word) && !/^\d+$/.test(word));
}

export function isAskingWord(term: string): boolean {
  return ASKING_WORDS.has(term);
}

export function isMediumWord(term: string): boolean {
  return MEDIUM_WORDS.has(term);
}

/** One phrase `includes` another exactly when it holds the other's whole words in a row. */
export function phraseOf(stems: string[]): string {
  return ` ${stems.join(' ')} `;
}
