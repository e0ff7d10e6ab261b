import { extractTextItems, getDocumentProxy } from 'unpdf';
import { layOut } from './pdf-layout.ts';

/** A scan often carries a page number or a stamp as real text. */
const MIN_LETTERS_PER_PAGE = 5;

export async function pdfText(bytes: Uint8Array): Promise<string> {
  const pages = await readPages(bytes);
  const text = layOut(pages);
  if (text.replace(/\P{L}+/gu, '').length < MIN_LETTERS_PER_PAGE * pages.length) {
    throw new Error('the PDF has no text, so it is probably scanned. Run it through OCR first.');
  }
  return text;
}

async function readPages(bytes: Uint8Array): Promise<Parameters<typeof layOut>[0]> {
  try {
    const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    return (await extractTextItems(pdf).finally(() => pdf.loadingTask.destroy())).items;
  } catch (cause) {
    const isEncrypted = cause instanceof Error && cause.name === 'PasswordException';
    throw new Error(
      isEncrypted
        ? 'the PDF is encrypted. Save a copy without its password.'
        : 'the PDF is damaged. Download or export it again.',
      { cause },
    );
  }
}
