import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';
import { compile, type FormatCallback } from 'html-to-text';

const NOT_CONTENT = [
  ...['head', 'title', 'nav', 'footer', 'button', 'select', 'noscript', 'template', 'svg', 'img', '[hidden]'],
  ...['[role=navigation]', 'sup.reference', '.mw-editsection'],
];
const HEADINGS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'];
const PARAGRAPHS = ['div', 'dd', 'dt', 'figcaption', 'section', 'tr'];
const MAX_DEPTH = 500;

function wrapped(before: (tag: string) => string, after = ''): FormatCallback {
  return (element, walk, builder) => {
    builder.openBlock({ leadingLineBreaks: 2, isPre: element.name === 'pre' });
    builder.addLiteral(before(element.name ?? ''));
    walk(element.children, builder);
    builder.addLiteral(after);
    builder.closeBlock({ trailingLineBreaks: 2 });
  };
}

/** A page's content as paragraphs, with headings, lists and code marked as in Markdown. */
export const htmlText: (html: string) => string = compile({
  wordwrap: false,
  limits: { maxInputLength: Infinity, maxDepth: MAX_DEPTH },
  formatters: {
    markdownHeading: wrapped((tag) => `${'#'.repeat(Number(tag[1]))} `),
    fencedCode: wrapped(() => '```\n', '\n```'),
  },
  selectors: [
    { selector: 'a', format: 'inline' },
    { selector: 'pre', format: 'fencedCode' },
    { selector: 'td', format: 'inlineSurround', options: { suffix: ' | ' } },
    { selector: 'th', format: 'inlineSurround', options: { suffix: ' | ' } },
    ...PARAGRAPHS.map((selector) => ({ selector, format: 'paragraph' })),
    ...HEADINGS.map((selector) => ({ selector, format: 'markdownHeading' })),
    ...NOT_CONTENT.map((selector) => ({ selector, format: 'skip' })),
  ],
});

/** The text of an HTML file, in the encoding that the page declares. */
export function pageText(bytes: Uint8Array): string {
  return htmlText(legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : sniffEncoding(bytes)));
}
