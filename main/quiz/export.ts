import type { Quiz } from './quiz.ts';

export const FORMATS = ['md', 'json', 'gift', 'anki', 'html'] as const;
export type Format = (typeof FORMATS)[number];

interface Exporter {
  extension: string;
  mediaType: string;
  load: () => Promise<(quiz: Quiz) => string>;
}

const EXPORTERS: Record<Format, Exporter> = {
  md: {
    extension: 'md',
    mediaType: 'text/markdown',
    load: async () => (await import('./formats/markdown.ts')).toMarkdown,
  },
  json: {
    extension: 'json',
    mediaType: 'application/json',
    load: () => Promise.resolve((quiz) => `${JSON.stringify(quiz, null, 2)}\n`),
  },
  gift: {
    extension: 'gift.txt',
    mediaType: 'text/plain',
    load: async () => (await import('./formats/gift.ts')).toGift,
  },
  anki: {
    extension: 'anki.txt',
    mediaType: 'text/plain',
    load: async () => (await import('./formats/anki.ts')).toAnki,
  },
  html: {
    extension: 'html',
    mediaType: 'text/html',
    load: async () => (await import('./formats/html.ts')).toHtml,
  },
};

export async function exportQuiz(
  quiz: Quiz,
  format: Format,
): Promise<{ extension: string; mediaType: string; content: string }> {
  const { load, ...file } = EXPORTERS[format];
  return { ...file, content: (await load())(quiz) };
}
