import { stringify } from 'csv-stringify/sync';
import { htmlEscape } from 'escape-goat';
import { LETTERS, type Quiz, rightOption } from '../quiz.ts';

const HEADERS = '#separator:tab\n#html:true\n';

/** A text file for Anki's importer, with one front and back a question. */
export function toAnki({ questions }: Quiz): string {
  const notes = questions.map((question) => [
    [
      htmlEscape`<p>${question.question}</p>`,
      ...question.options.map((option, place) => htmlEscape`<div>${LETTERS[place]}) ${option}</div>`),
    ].join(''),
    htmlEscape`<p><b>${question.answer}) ${rightOption(question)}</b></p><p>${question.explanation}</p>`,
  ]);
  return HEADERS + stringify(notes, { delimiter: '\t' });
}
