import { stripVTControlCharacters } from 'node:util';
import MarkdownIt, { type Token } from 'markdown-it';
import { htmlText } from '../documents/html.ts';
import { headwordOf } from './headword.ts';
import { plainText } from './plain-text.ts';
import { BULLET, unwrap } from './unwrap.ts';
import { oneLine, sentencesOf } from './words.ts';

export interface Block {
  text: string;
  /** The heading that it stands under. */
  section?: string;
  /** False for code and table rows. */
  isProse: boolean;
  isListItem?: boolean;
}

/** A text without its markup, headings, references and line wrapping. */
export interface Source {
  title?: string;
  blocks: Block[];
  /** What the author set in bold, in lower case. */
  stressed: Set<string>;
}

// Plain text is often indented, and that must not turn it into code.
const markdown = new MarkdownIt({ html: true }).disable('code');

const MAX_HEADING_CHARS = 80;
/** Longer paragraphs are cut between sentences, so that a text without line breaks can be shared out too. */
const MAX_BLOCK_CHARS = 2000;
const FRONT_MATTER = /^---\n(?=[\w-]+:)([^]{0,5000}?)\n---\n/;
const EBOOK_START = /START OF TH(E|IS) PROJECT GUTENBERG/;
const EBOOK_END = /END OF (TH(E|IS) )?PROJECT GUTENBERG/i;
const KRAMDOWN_ATTRIBUTES = /\{: [^{}\n]*\}/g;
const INVISIBLE = /[\u00AD\u200B\uFEFF]/g;
const APPARATUS =
  /^[\d.\s]*(references|bibliography|works cited|sources|footnotes|further reading|see also|external links|(table of )?contents|index|acknowledge?ments|exercises|(review|critical thinking|self-check) questions|multiple choice|free response|参考(文献|资料)|參考(文獻|資料)|外部(链接|連結)|延伸阅读|目录|注释|练习题?|习题|思考题)[:：]?$/i;

export function readSource(text: string): Source {
  const clean = stripVTControlCharacters(text)
    .replaceAll('\u00A0', ' ')
    .replace(/\r\n?/g, '\n')
    .replace(INVISIBLE, '')
    .normalize('NFC');
  const frontMatter = FRONT_MATTER.exec(clean);
  const body = clean.slice(frontMatter?.[0].length).replace(KRAMDOWN_ATTRIBUTES, '');
  const source: Source = {
    title: /^title: *["']?(.+?)["']?$/m.exec(frontMatter?.[1] ?? '')?.[1],
    blocks: [],
    stressed: new Set(),
  };

  let section: string | undefined;
  for (const { kind, text: piece } of withoutEbookLicence(piecesOf(body, source.stressed))) {
    if (kind === 'heading') {
      if (source.blocks.length === 0 && !APPARATUS.test(piece)) source.title ??= piece;
      section = piece;
    } else if (kind === 'line' && APPARATUS.test(piece)) {
      section = piece;
    } else if (!APPARATUS.test(section ?? '')) {
      for (const part of cut(piece))
        source.blocks.push({ text: part, section, isProse: kind !== 'other', isListItem: kind === 'item' });
    }
  }
  return source;
}

function withoutEbookLicence(pieces: Piece[]): Piece[] {
  const start = pieces.findIndex(({ text }) => EBOOK_START.test(text));
  const end = pieces.findIndex(({ text }) => EBOOK_END.test(text));
  return pieces.slice(start + 1, end > start ? end : undefined);
}

interface Piece {
  kind: 'heading' | 'line' | 'item' | 'other';
  text: string;
}

function piecesOf(text: string, stressed: Set<string>): Piece[] {
  let vocabulary: Set<string> | undefined;
  const isWord = (word: string): boolean => {
    vocabulary ??= new Set(
      text
        .toLowerCase()
        .replace(/-\n/g, '_')
        .split(/[^\p{L}_]+/u),
    );
    return vocabulary.has(word.toLowerCase());
  };

  const tokens = markdown.parse(text, {});
  const hasHeadings = tokens.some(({ type }) => type === 'heading_open');
  const pieces = tokens.flatMap((token, index): Piece[] => {
    if (token.type === 'fence') return [{ kind: 'other', text: token.content.trim() }];
    if (token.type === 'html_block')
      return piecesOf(htmlText(token.content).replaceAll('<', '&lt;'), stressed).map(asBody);
    if (token.type === 'tr_open') return [{ kind: 'other', text: rowText(tokens, index) }];
    const opener = tokens[index - 1];
    if (token.type !== 'inline' || opener?.tag === 'td' || opener?.tag === 'th') return [];

    for (const term of boldTerms(token)) stressed.add(term);
    const lines = plainText(token).split('\n').map(oneLine).filter(Boolean);
    const paragraphs = unwrap(lines, isWord);
    if (opener?.type === 'heading_open') return [{ kind: 'heading', text: paragraphs.join(' ') }];
    const isList = tokens[index - 2]?.type === 'list_item_open' || BULLET.test(lines[0] ?? '');
    return paragraphs.map((paragraph) => ({ kind: isList ? 'item' : 'line', text: paragraph }));
  });
  const filled = pieces.filter((piece) => piece.text !== '');
  return hasHeadings ? filled : filled.map(withGuessedHeading);
}

function asBody(piece: Piece): Piece {
  return piece.kind === 'heading' ? { ...piece, kind: 'line' } : piece;
}

/** In plain text, a heading is a short unpunctuated line that leads into a paragraph. */
function withGuessedHeading(piece: Piece, index: number, pieces: Piece[]): Piece {
  const [previous, next] = [pieces[index - 1], pieces[index + 1]];
  const isInGlossary =
    headwordOf(piece.text) && [previous, next].some((other) => headwordOf(other?.text ?? ''));
  const isHeading =
    piece.kind === 'line' &&
    !isInGlossary &&
    piece.text.length <= MAX_HEADING_CHARS &&
    /^[\p{Lu}\p{Lo}\d][^。，]*[\p{L}\d)]$/u.test(piece.text) &&
    next !== undefined &&
    (/[.。]$/.test(next.text) || next.text.length > MAX_HEADING_CHARS || /^[\d第]/.test(next.text));
  return isHeading ? { ...piece, kind: 'heading' } : piece;
}

function boldTerms({ children }: Token): string[] {
  return (children ?? []).flatMap((child, index, all) =>
    all[index - 1]?.type === 'strong_open' ? [child.content.toLowerCase()] : [],
  );
}

function rowText(tokens: Token[], start: number): string {
  const cells: string[] = [];
  for (let index = start; tokens[index]?.type !== 'tr_close'; index++) {
    const token = tokens[index];
    if (token?.type === 'inline') cells.push(plainText(token));
  }
  return cells.join(' | ');
}

function cut(text: string): string[] {
  const parts: string[] = [];
  for (let start = 0; start < text.length;) {
    const window = text.slice(start, start + MAX_BLOCK_CHARS);
    const isLast = start + window.length === text.length;
    const part = isLast ? window : sentencesOf(window).slice(0, -1).join('') || window;
    parts.push(part.trim());
    start += part.length;
  }
  return parts;
}
