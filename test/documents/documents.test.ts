import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../main/base/limits.ts';
import { documentText } from '../../main/documents/document-text.ts';
import { messageText } from '../../main/documents/message-text.ts';
import { layOut } from '../../main/documents/pdf-layout.ts';
import { docxOf, encryptedPdf, htmlOf, pdfOf, scannedPdf } from './files.ts';

const NOTE = '# Tides\n\nThe moon pulls on the sea.\n\n## Neap tides\n\nThey are the weakest.';
const ENGLISH =
  'The moon’s pull raises the sea, and the “spring” tides are the highest of the month.\nThe others are weaker.';
const CHINESE =
  '月球的引力使海水涨落，这种现象叫做潮汐。\n大潮发生在新月和满月的时候，小潮发生在上弦月和下弦月的时候。';
const encoded = (encoding: string, text: string) =>
  (encoding === 'gbk' ? createMultibyteEncoder : createSinglebyteEncoder)(encoding)(
    text.replaceAll('\n', '\r\n'),
  );
const read = (content: string | Uint8Array, name?: string) =>
  documentText({ bytes: Buffer.from(content), name });

describe('documentText', () => {
  test.each([
    ['Markdown with CRLF and a BOM', () => `\uFEFF${NOTE.replaceAll('\n', '\r\n')}`],
    ['UTF-16', () => Buffer.from(`\uFEFF${NOTE}`, 'utf16le')],
    ['HTML', () => htmlOf(NOTE)],
    ['DOCX', () => docxOf(NOTE)],
  ])('reads %s, whatever the file is called', async (_, make) => {
    expect(await read(await make(), 'notes.bin')).toBe(NOTE);
  });

  test.each([
    ['windows-1252', ENGLISH],
    ['gbk', CHINESE],
  ])('reads text that Windows saved as %s', async (encoding, text) => {
    expect(await read(encoded(encoding, text))).toBe(text);
  });

  test('reads a PDF without its running heads, across page breaks', async () => {
    const paragraph = 'The moon pulls on the sea and raises two bulges of water. '.repeat(50).trim();
    const text = await read(await pdfOf(`# Tides\n\n${paragraph}`));
    expect(text.replace(/(?<!\n)\n(?!\n)/g, ' ')).toBe(`## Tides\n\n${paragraph}`);
  });

  test("a PDF font's ligatures and look-alike radicals become the letters meant", () => {
    const item = {
      x: 0,
      y: 0,
      width: 9,
      height: 9,
      fontSize: 9,
      fontFamily: '',
      dir: 'ltr' as const,
      hasEOL: true,
    };
    expect(layOut([[{ ...item, str: '\uFB01sh \u2F24\u2EC4洋' }]])).toBe('fish 大西洋');
  });

  test('reads a page in the encoding that it declares', async () => {
    const page = Buffer.concat([Buffer.from('<meta charset="gbk"><p>'), Buffer.from('b3b1cfab', 'hex')]);
    expect(await read(page, 'tides.htm')).toBe('潮汐');
  });

  test.each([
    ['a scanned PDF', scannedPdf, /probably scanned.*OCR/],
    ['an encrypted PDF', encryptedPdf, /encrypted.*password/],
    ['a cut-off PDF', async () => (await pdfOf(NOTE)).slice(0, 200), /PDF is damaged/],
    ['a cut-off DOCX', async () => (await docxOf(NOTE)).subarray(0, -200), /DOCX file is damaged/],
    ['a DOCX that unpacks to too much', () => docxOf('a'.repeat(65 * 2 ** 20)), /over 64 MiB of text/],
    [
      'an old Word file',
      () => Buffer.from('d0cf11e0a1b11ae1'.padEnd(1024, '0'), 'hex'),
      /old or encrypted Office/,
    ],
    ['a picture', () => Buffer.from('GIF89a\x01\0\x01\0\0\0\0;'), /not supported/],
    ['too little legacy text to tell', () => Buffer.from('Un café crème', 'latin1'), /Save it as UTF-8/],
    ['English with a few marks in GBK', () => encoded('gbk', ENGLISH), /Save it as UTF-8/],
    ['UTF-8 that was cut short', () => Buffer.from(CHINESE).subarray(0, -1), /damaged/],
    ['a file over the limit', () => Buffer.alloc(LIMITS.requestBytes + 1, 'a'), /limit of 32 MiB/],
  ])('says what is wrong with %s', async (_, make, reason) => {
    const error = await read(await make(), 'mine').catch((thrown) => thrown);
    expect(error).toMatchObject({
      code: 'unreadable-document',
      message: expect.stringMatching(/^Cannot read mine: /),
    });
    expect(error.message).toMatch(reason);
  });

  test('stops when its task is cancelled', async () => {
    const reason = new Error('Canceled');
    await expect(documentText({ bytes: await pdfOf(NOTE) }, AbortSignal.abort(reason))).rejects.toBe(reason);
  });
});

describe('messageText', () => {
  test('joins text, data and files in order', async () => {
    const bytes = (await docxOf('From a file.')).toString('base64');
    const text = await messageText([
      { kind: 'text', text: 'Hello' },
      { kind: 'file', file: { bytes } },
      { kind: 'data', data: { level: 2 } },
    ]);
    expect(text).toBe('Hello\n\nFrom a file.\n\n{"level":2}');
  });

  test('fetches nothing by itself', async () => {
    await expect(messageText([{ kind: 'file', file: { uri: 'urn:example:notes' } }])).rejects.toThrow(
      /Send its bytes/,
    );
  });
});
