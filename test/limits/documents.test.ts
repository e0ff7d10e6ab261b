import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createDeflate } from 'node:zlib';
import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader, ZipWriter } from '@zip.js/zip.js';
import { PDFDocument, PDFName } from 'pdf-lib';
import { expect, test } from 'vitest';
import { docxOf, htmlOf } from '../documents/files.ts';
import { rpc } from '../faults/calls.ts';
import { sending } from '../support/edge.ts';
import { QUIZ_SKILL } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import {
  FULL,
  LIMIT,
  MiB,
  cappedCommand,
  cappedHost,
  filled,
  refusal,
  repeated,
  vastFile,
} from './capped.ts';

const chapter = readFileSync(join(QUIZ_SKILL, 'sample.md'), 'utf8');
const fileOf = (name: string, content: string | Uint8Array) => join(scratchFolder({ [name]: content }), name);
const SENDABLE_BYTES = (LIMIT.requestBytes / 4) * 3;

async function quizOutcome(url: string, bytes: Uint8Array) {
  const parts = [{ kind: 'file', file: { name: 'book', bytes: Buffer.from(bytes).toString('base64') } }];
  const { status } = (await rpc(url, 'message/send', sending('', { parts }))).result;
  return status.message?.parts[0].text ?? status.state;
}

/** The chapter as a DOCX, with its paragraphs repeated to `bytes` of XML. */
async function longDocx(bytes: number) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  for (const entry of await new ZipReader(new Uint8ArrayReader(await docxOf(chapter))).getEntries()) {
    if (entry.directory) continue;
    const xml = Buffer.from(await entry.getData(new Uint8ArrayWriter())).toString();
    const long =
      entry.filename === 'word/document.xml'
        ? xml.replace(/<w:p>.*<\/w:p>/s, (all) => filled(all, bytes))
        : xml;
    await writer.add(entry.filename, new Uint8ArrayReader(Buffer.from(long)));
  }
  return writer.close();
}

test('a document to read', async (context) => {
  const book = fileOf('book.md', filled(chapter, LIMIT.requestBytes));
  const { said } = await cappedCommand(context, ['quiz', book, '--json']);
  expect(JSON.parse(said).questions).toHaveLength(10);
  expect(await cappedCommand(context, ['quiz', vastFile('book.md')])).toEqual(
    refusal(`${LIMIT.requestBytes / MiB} MiB`),
  );
});

test('a file for skep send', async (context) => {
  const { home } = await cappedHost(context);
  const send = (file: string) => cappedCommand(context, ['send', 'echo', 'Here.', '--file', file], home);
  expect(await send(fileOf('a.bin', Buffer.alloc(SENDABLE_BYTES - 1000)))).toMatchObject({ failed: false });
  expect(await send(vastFile('a.bin'))).toEqual(refusal(`${SENDABLE_BYTES / MiB} MiB`));
});

test('what a DOCX unpacks to', async (context) => {
  const { url } = await cappedHost(context, [QUIZ_SKILL]);
  expect(await quizOutcome(url, await longDocx(FULL ? 63 * MiB : MiB))).toBe('completed');
  expect(await quizOutcome(url, await longDocx(FULL ? 400 * MiB : 65 * MiB))).toContain('over 64 MiB');
});

if (FULL)
  test('a web page of the largest size', async (context) => {
    const { url } = await cappedHost(context, [QUIZ_SKILL]);
    expect(await quizOutcome(url, Buffer.from(filled(htmlOf(chapter), SENDABLE_BYTES - 1000)))).toBe(
      'completed',
    );
  });

if (FULL)
  test('a text that takes more memory than a worker has fails its task alone', async (context) => {
    const { url } = await cappedHost(context, [QUIZ_SKILL]);
    expect(await quizOutcome(url, Buffer.from(filled('- a\n', SENDABLE_BYTES - 1000)))).toContain(
      'more memory',
    );
    expect(await quizOutcome(url, Buffer.from(chapter))).toBe('completed');
  });

if (FULL)
  test('so does a small PDF that unpacks to 4 GiB', async (context) => {
    const pdf = await PDFDocument.create();
    const packed = await buffer(
      Readable.from(repeated(Buffer.alloc(MiB, ' '), 4096 * MiB)).pipe(createDeflate({ level: 1 })),
    );
    const contents = pdf.context.register(pdf.context.stream(packed, { Filter: 'FlateDecode' }));
    pdf.addPage().node.set(PDFName.of('Contents'), contents);
    const { url } = await cappedHost(context, [QUIZ_SKILL]);
    expect(await quizOutcome(url, await pdf.save())).toContain('more memory');
  });
