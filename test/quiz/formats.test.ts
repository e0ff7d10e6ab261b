import { parse as parseTable } from 'csv-parse/sync';
import { htmlUnescape } from 'escape-goat';
import * as fc from 'fast-check';
import { parse as parseGift } from 'gift-pegjs';
import { describe, expect, test } from 'vitest';
import { exportQuiz, type Format } from '../../main/quiz/export.ts';
import { fromMarkdown } from '../../main/quiz/formats/markdown.ts';
import { LETTERS, type Quiz, rightOption } from '../../main/quiz/quiz.ts';

const AWKWARD = [
  'a',
  '冰',
  '_____',
  '_',
  '*',
  '**',
  '`',
  '<b>',
  '</li>',
  '&amp;',
  '[x](y)',
  '\\',
  '"',
  "'",
  '~',
  '=',
  '#',
  '{',
  '}',
  ':',
  '::',
  '%50%',

  '//',
  '> ',
  '1. ',
  'A) ',
  '### Question 2',
  ' ',
];
const text = fc
  .array(fc.constantFrom(...AWKWARD), { maxLength: 6 })
  .map((parts) => `${parts.join('')}z`.replace(/ +/g, ' ').trim());
const quizzes: fc.Arbitrary<Quiz> = fc.record({
  title: text,
  writer: fc.constantFrom('offline', 'vendor/model_v1.5'),
  questions: fc.array(
    fc.record({
      question: text,
      options: fc.array(text, { minLength: 4, maxLength: 4 }),
      answer: fc.constantFrom(...LETTERS),
      explanation: text,
      quote: text.map((quote) => `${quote} quoted`),
    }),
    { minLength: 1, maxLength: 3 },
  ),
});

const forAnyQuiz = (format: Format, check: (content: string, quiz: Quiz) => void) =>
  fc.assert(
    fc.asyncProperty(quizzes, async (quiz) => void check((await exportQuiz(quiz, format)).content, quiz)),
  );
const textsIn = (html: string) =>
  html
    .split(/<[^>]*>/)
    .map((part) => htmlUnescape(part.trim()))
    .filter(Boolean);

describe('awkward text survives', () => {
  test('Markdown', () => forAnyQuiz('md', (content, quiz) => expect(fromMarkdown(content)).toEqual(quiz)));

  test('JSON', () => forAnyQuiz('json', (content, quiz) => expect(JSON.parse(content)).toEqual(quiz)));

  test('GIFT, as an independent parser reads it', () =>
    forAnyQuiz('gift', (content, { questions }) => {
      expect(parseGift(content)).toMatchObject(
        questions.map(({ question, options, answer, explanation }) => ({
          type: 'MC',
          stem: { format: 'plain', text: question },
          choices: options.map((option, place) => ({
            text: { text: option },
            isCorrect: LETTERS[place] === answer,
            weight: null,
          })),
          globalFeedback: { text: explanation },
        })),
      );
    }));

  test('an arrow does not turn a GIFT question into a matching one', async () => {
    const question = {
      question: 'Which?',
      options: ['A -> B', 'x', 'y', 'z'],
      answer: 'A' as const,
      explanation: '',
      quote: '',
    };
    const { content } = await exportQuiz({ title: '', questions: [question] }, 'gift');
    expect(parseGift(content)).toMatchObject([
      { type: 'MC', choices: [{ text: { text: 'A → B' } }, {}, {}, {}] },
    ]);
  });

  test('Anki', () =>
    forAnyQuiz('anki', (content, { questions }) => {
      const notes: string[][] = parseTable(content.replace('#separator:tab\n#html:true\n', ''), {
        delimiter: '\t',
      });
      expect(notes.map((fields) => fields.map(textsIn))).toEqual(
        questions.map((question) => [
          [question.question, ...question.options.map((option, place) => `${LETTERS[place]}) ${option}`)],
          [`${question.answer}) ${rightOption(question)}`, question.explanation],
        ]),
      );
    }));

  test('HTML, with the answers only in the key', () =>
    forAnyQuiz('html', (content, { title, questions }) => {
      const [sheet = '', key = ''] = content.slice(content.indexOf('<main>')).split('<section>');
      expect(textsIn(sheet).toSpliced(1, 3)).toEqual([
        title,
        ...questions.flatMap(({ question, options }) => [question, ...options]),
      ]);
      expect(textsIn(key)).toEqual([
        expect.stringMatching(/^(Answer key|参考答案)$/),
        ...questions.flatMap((question) => [
          `${question.answer}. ${rightOption(question)}`,
          question.explanation,
          question.quote,
        ]),
      ]);
    }));
});

describe("another agent's Markdown", () => {
  const question = {
    question: 'Why does ice float?',
    options: ['Salt', 'Low density', 'Wind', 'Heat'],
    answer: 'B',
    explanation: 'It is lighter.',
    quote: '',
  };

  test.each([
    '# 📝 Quiz: Knowledge Check\n\n---\n\n### Question 1\nWhy does ice float?\n\nA) Salt\nB) Low density\nC) Wind\nD) Heat\n\n**Correct Answer:** B\n**Explanation:** It is lighter.\n\n---\n',
    '# 📝 Quiz: Knowledge Check\r\n### Question 1  \r\n**Why does *ice* float?**  \r\nA) Salt  \r\nB) Low density  \r\nC) Wind  \r\nD) Heat  \r\n**Correct Answer:** **B) Low density**  \r\n**Explanation:**\r\nIt is lighter.',
    '# Knowledge Check\n**Question 1:** Why does ice float?\n- A. Salt\n- B. Low density\n- C. Wind\n- D. Heat\n\n**Answer**: b\n\n**Explanation**: It is lighter.',
  ])('is read: %j', (markdown) => {
    expect(fromMarkdown(markdown)).toEqual({ title: 'Knowledge Check', questions: [question] });
  });

  test.each([
    'Hello.',
    '### Question 1\nWhy?\nA) a\nB) b\nC) c\nD) d\n**Correct Answer:** A\n### Question 2\nHow?\nA) a',
  ])('is no quiz unless whole: %j', (markdown) => {
    expect(fromMarkdown(markdown)).toBeUndefined();
  });
});
