import { LETTERS, type Quiz } from '../quiz.ts';
import { oneLine } from '../words.ts';

/** Moodle's import format. */
export function toGift({ questions }: Quiz): string {
  return questions
    .map(({ question, options, answer, explanation }, index) =>
      [
        `::Question ${index + 1}::${field(question)} {`,
        ...options.map((option, place) => `  ${LETTERS[place] === answer ? '=' : '~'}${field(option)}`),
        ...(explanation ? [`  ####${field(explanation)}`] : []),
        '}\n',
      ].join('\n'),
    )
    .join('\n');
}

/** The marker keeps Moodle from reading the text as HTML, or a leading "%50%" as a weight. "->" marks a matching question and has no escape. */
function field(text: string): string {
  return `[plain]${oneLine(text)
    .replaceAll('->', '→')
    .replace(/[\\~=#{}:]/g, '\\$&')}`;
}
