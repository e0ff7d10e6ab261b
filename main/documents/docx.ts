import mammoth from 'mammoth';
import { htmlText } from './html.ts';

export async function docxText(bytes: Uint8Array): Promise<string> {
  const { value: html } = await mammoth
    .convertToHtml(
      { buffer: Buffer.from(bytes) },
      {
        styleMap: ["p[style-name='Title'] => h1:fresh"],
        convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: '' })),
      },
    )
    .catch((cause: unknown) => {
      throw new Error('the DOCX file is damaged. Open it in a word processor and save it again.', { cause });
    });
  return htmlText(html);
}
