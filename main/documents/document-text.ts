import { isUtf8 } from 'node:buffer';
import { messageOf, SkepError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { decodeText } from '../base/text.ts';
import { inWorker } from './in-worker.ts';
import type { Conversion } from './convert.entry.ts';

export interface Document {
  bytes: Uint8Array;
  name?: string;
  mimeType?: string;
}

const convert = inWorker<Conversion, string>('documents/convert');

const HTML_START = /^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)[\s>]/i;

/**
 * The text of a plain-text, Markdown, HTML, PDF or DOCX file. Converted files come back as paragraphs
 * with Markdown headings. The content decides the format, since names and media types are often wrong.
 */
export async function documentText(document: Document, signal?: AbortSignal): Promise<string> {
  try {
    return await read(document, signal);
  } catch (error) {
    signal?.throwIfAborted();
    const message = `Cannot read ${document.name ?? 'the file'}: ${messageOf(error)}`;
    throw new SkepError('unreadable-document', message, { cause: error });
  }
}

async function read({ bytes, name = '', mimeType = '' }: Document, signal?: AbortSignal): Promise<string> {
  if (bytes.length > LIMITS.requestBytes) {
    throw new Error(`it is over the limit of ${LIMITS.requestBytes / 2 ** 20} MiB. Split it into parts.`);
  }
  const { fileTypeFromBuffer } = await import('file-type');
  const format = (await fileTypeFromBuffer(bytes))?.ext;
  if (format === 'pdf' || format === 'docx') return convert({ format, bytes }, signal);
  if (format === 'cfb') {
    throw new Error('it is an old or encrypted Office file. Save it as DOCX or PDF without a password.');
  }
  const text = decodeText(bytes);
  if (format === 'rtf' || text.includes('\0')) {
    throw new Error(
      'it holds binary data in a format that is not supported. Use text, Markdown, HTML, PDF or DOCX.',
    );
  }

  const isHtml = /\.x?html?$/i.test(name) || mimeType.includes('html') || HTML_START.test(text);
  if (isHtml) return convert({ format: 'html', bytes }, signal);
  return text.includes('\uFFFD') && !isUtf8(bytes) ? convert({ format: 'legacy-text', bytes }, signal) : text;
}
