import { Document, HeadingLevel, Packer, Paragraph } from 'docx';
import { PDFDocument, PDFHexString, StandardFonts } from 'pdf-lib';

const LINES_PER_PAGE = 12;

const blocksOf = (markdown: string) =>
  markdown
    .trim()
    .split('\n\n')
    .map((block) => ({ level: /^#*/.exec(block)![0].length, text: block.replace(/^#+ /, '') }));

export const wrapped = (text: string, width = 72) =>
  text.match(new RegExp(`\\S.{0,${width}}(?= |$)`, 'g')) ?? [];

export function htmlOf(markdown: string) {
  const body = blocksOf(markdown).map(({ level, text }) =>
    level ? `<h${level}>${text}</h${level}>` : `<p>${text}</p>`,
  );
  return `<!doctype html><title>Tab</title><nav>Home is a link that leads to the front page.</nav>${body.join('')}<script>const code = 1;</script>`;
}

export function docxOf(markdown: string) {
  const headings = [undefined, HeadingLevel.HEADING_1, HeadingLevel.HEADING_2];
  const children = blocksOf(markdown).map(
    ({ level, text }) => new Paragraph({ text, heading: headings[level] }),
  );
  return Packer.toBuffer(new Document({ sections: [{ children }] }));
}

/** Short pages with a running head and a page number, so that paragraphs break across them. */
export async function pdfOf(markdown: string) {
  const pdf = await PDFDocument.create();
  const font = await pdf.embedFont(StandardFonts.TimesRoman);
  const lines = blocksOf(markdown).flatMap(({ level, text }) =>
    wrapped(text).map((line, index) => ({
      line,
      size: level ? 20 - 2 * level : 11,
      gap: index === 0 ? 28 : 14,
    })),
  );
  for (let start = 0; start < lines.length; start += LINES_PER_PAGE) {
    const page = pdf.addPage([500, 500]);
    let y = 450;
    page.drawText('A Running Head', { x: 50, y: 480, size: 11, font });
    for (const { line, size, gap } of lines.slice(start, start + LINES_PER_PAGE)) {
      page.drawText(line, { x: 50, y: (y -= gap), size, font });
    }
    page.drawText(`Page ${pdf.getPageCount()}`, { x: 250, y: 20, size: 11, font });
  }
  return pdf.save();
}

export async function scannedPdf() {
  const pdf = await PDFDocument.create();
  pdf.addPage().drawRectangle({ x: 50, y: 50, width: 300, height: 300 });
  return pdf.save();
}

/** The standard security handler, with keys that the empty password does not open. */
export async function encryptedPdf() {
  const pdf = await PDFDocument.create();
  pdf.addPage().drawText('A secret');
  const key = PDFHexString.of('ab'.repeat(32));
  const { context } = pdf;
  context.trailerInfo.Encrypt = context.register(
    context.obj({ Filter: 'Standard', V: 1, R: 2, P: -4, O: key, U: key }),
  );
  context.trailerInfo.ID = context.obj([key, key]);
  return pdf.save({ useObjectStreams: false });
}
