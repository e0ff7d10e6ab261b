import { Uint8ArrayReader, ZipReader } from '@zip.js/zip.js';
import mammoth from 'mammoth';
import { htmlText } from './html.ts';

/** Reading takes many times this much memory. A 500-page book is a few MiB. */
const MAX_XML_MIB = 64;

export async function docxText(bytes: Uint8Array): Promise<string> {
  const entries = await new ZipReader(new Uint8ArrayReader(bytes)).getEntries().catch(damaged);
  const xmlBytes = entries
    .filter(({ filename }) => !filename.startsWith('word/media/'))
    .reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);
  if (xmlBytes > MAX_XML_MIB * 2 ** 20) {
    throw new Error(`the DOCX file unpacks to over ${MAX_XML_MIB} MiB of text. Split it into parts.`);
  }
  const options = {
    styleMap: ["p[style-name='Title'] => h1:fresh"],
    convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: '' })),
  };
  const { value } = await mammoth.convertToHtml({ buffer: Buffer.from(bytes) }, options).catch(damaged);
  return htmlText(value);
}

function damaged(cause: unknown): never {
  throw new Error('the DOCX file is damaged. Open it in a word processor and save it again.', { cause });
}
