import { headwordOf } from './headword.ts';

/** No editor or page wraps lines this wide, so each such line is a paragraph. */
const UNWRAPPED_WIDTH = 200;
const SHORT_LINE_RATIO = 0.6;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303F\uFF00-\uFFEF]/u;
export const BULLET = /^[•●▪◦·]\s*/;

/** Turns the lines of one block back into its paragraphs. `isWord` tells real hyphens from a typesetter's. */
export function unwrap(lines: string[], isWord: (word: string) => boolean): string[] {
  const width = lines.reduce((widest, line) => Math.max(widest, widthOf(line)), 0);
  const paragraphs: string[][] = [];
  lines.forEach((line, index) => {
    const previous = lines[index - 1];
    const pieces = paragraphs.at(-1);
    if (previous === undefined || !pieces || startsParagraph(previous, line, width)) {
      paragraphs.push([line.replace(BULLET, '')]);
    } else if (isTypesetHyphen(previous, line, isWord)) {
      pieces.push(pieces.pop()?.slice(0, -1) ?? '', line);
    } else {
      const isTight = /\S-$/.test(previous) || WIDE.test(previous.slice(-1)) || WIDE.test(line.slice(0, 1));
      pieces.push(isTight ? '' : ' ', line);
    }
  });
  return paragraphs.map((pieces) => pieces.join(''));
}

function startsParagraph(previous: string, line: string, width: number): boolean {
  if (BULLET.test(line) || (headwordOf(previous) && headwordOf(line))) return true;
  if (/^\p{Ll}/u.test(line) || /[,，、]$/.test(previous)) return false;
  return width > UNWRAPPED_WIDTH || widthOf(previous) < width * SHORT_LINE_RATIO;
}

function isTypesetHyphen(previous: string, line: string, isWord: (word: string) => boolean): boolean {
  const before = /(\p{L}+)-$/u.exec(previous.slice(-40))?.[1];
  const after = /^\p{Ll}+/u.exec(line)?.[0];
  if (!before || !after) return false;
  return isWord(before + after) || !(isWord(before) || isWord(after));
}

function widthOf(line: string): number {
  return WIDE.test(line) ? line.length * 2 : line.length;
}
