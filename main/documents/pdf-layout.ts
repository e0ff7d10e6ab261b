import type { extractTextItems } from 'unpdf';

type Item = Awaited<ReturnType<typeof extractTextItems>>['items'][number][number];

interface Line {
  text: string;
  x: number;
  y: number;
  size: number;
}

const HEADING_SIZE_RATIO = 1.15;
const PARAGRAPH_GAP_RATIO = 1.25;
const MIN_RUNNING_HEAD_PAGES = 3;
/** Radicals that Unicode normalisation leaves alone, and the characters that they stand for. */
const RADICALS = '⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰';
const CHARACTERS = '民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙';
const SENTENCE_END = /[.!?:。！？]["”’)]?$/;

/** A PDF holds only placed glyphs. This finds its paragraphs and headings, and drops running heads. */
export function layOut(pages: Item[][]): string {
  const lines = withoutRunningHeads(pages.map(linesOf));
  const bodySize = median(lines.map((line) => line.size));
  const drops = lines.map((line, index) => (lines[index - 1]?.y ?? 0) - line.y);
  const leading = median(drops.filter((drop) => drop > 0));

  return lines
    .map((line, index) => {
      const previous = lines[index - 1];
      if (previous && continues(previous, line, leading / bodySize)) return `\n${line.text}`;
      return `\n\n${line.size > bodySize * HEADING_SIZE_RATIO ? '## ' : ''}${line.text}`;
    })
    .join('')
    .trim();
}

function continues(previous: Line, line: Line, spacing: number): boolean {
  if (Math.abs(previous.size - line.size) > 0.5 || line.text.startsWith('•')) return false;
  const drop = previous.y - line.y;
  const isNewColumnOrIndented = drop < 0 || line.x > previous.x + line.size / 2;
  if (isNewColumnOrIndented && SENTENCE_END.test(previous.text)) return false;
  return drop < line.size * spacing * PARAGRAPH_GAP_RATIO;
}

function linesOf(items: Item[]): Line[] {
  const rows: Item[][] = [];
  for (const item of items.filter(({ str }) => str !== '')) {
    const row = rows.at(-1);
    const start = row?.[0];
    if (start && Math.abs(start.y - item.y) < Math.max(start.fontSize, item.fontSize) * 0.6) row.push(item);
    else rows.push([item]);
  }
  return rows.flatMap((row) => {
    const text = row.map(({ str }) => str).join('');
    const { y, fontSize } = row.reduce((widest, item) => (item.width > widest.width ? item : widest));
    return text.trim() ? [{ text: plainGlyphs(text.trim()), x: row[0]?.x ?? 0, y, size: fontSize }] : [];
  });
}

/** Fonts map some glyphs to ligatures and to radicals that only look like the characters meant. */
function plainGlyphs(text: string): string {
  return text.replace(
    /[\uFB00-\uFB06\u2E80-\u2FD5]/g,
    (glyph) => CHARACTERS[RADICALS.indexOf(glyph)] ?? glyph.normalize('NFKC'),
  );
}

/** Drops page numbers, and lines that recur at the top or bottom of pages with only their digits changed. */
function withoutRunningHeads(pages: Line[][]): Line[] {
  const atEdges = pages.flatMap((lines) => {
    const top = lines.reduce((y, line) => Math.max(y, line.y), -Infinity);
    const bottom = lines.reduce((y, line) => Math.min(y, line.y), Infinity);
    return lines.filter((line) => line.y === top || line.y === bottom);
  });
  const alike = Map.groupBy(atEdges, (line) => `${Math.round(line.y)} ${line.text.replace(/\d+/g, '')}`);
  const runningHeads = new Set([
    ...atEdges.filter((line) => /^\d{1,4}$/.test(line.text)),
    ...[...alike.values()].filter((lines) => lines.length >= MIN_RUNNING_HEAD_PAGES).flat(),
  ]);
  return pages.flat().filter((line) => !runningHeads.has(line));
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;
}
