import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chinese } from '../../main/quiz/offline/chinese.ts';
import { english } from '../../main/quiz/offline/english.ts';
import { writeOffline } from '../../main/quiz/offline/writer.ts';
import { GAP, rightOption } from '../../main/quiz/quiz.ts';
import { readSource } from '../../main/quiz/source.ts';
import { docxOf, htmlOf, pdfOf, wrapped } from '../documents/files.ts';
import { recordingContext } from '../models/run-context.ts';
import { BEES, EARTH, expectSound, fifthsCovered, ONE_SENTENCE, quizFrom, run, said } from './support.ts';

const everyDraft = (text: string, language = english) =>
  writeOffline(readSource(text), language, { count: 50, difficulty: 'medium', asked: [] });
const draftAbout = (words: string, text: string) =>
  everyDraft(`${BEES}\n\n${text}`).find(({ quote }) => quote.includes(words));
const file = (content: string | Uint8Array) => [
  { kind: 'file' as const, file: { bytes: Buffer.from(content).toString('base64') } },
];

describe.each([
  ['English', BEES, 'The Honey Bee Colony'],
  ['Chinese', EARTH, '地球的结构与变化'],
])('a chapter in %s', (_, text, title) => {
  test('gives ten sound questions from all over the text, labelled offline', async () => {
    const quiz = await quizFrom(text);
    expect(quiz).toMatchObject({ title, writer: 'offline' });
    expectSound(quiz);
    expect(fifthsCovered(quiz, text)).toBe(5);
  });

  test('each answer restores a sentence of the source, and no option shows in its question', async () => {
    for (const question of (await quizFrom(text)).questions) {
      const restored = question.question.replace(GAP, rightOption(question));
      expect(text).toContain(question.quote);
      expect(question.quote.replace(/\b(a)n /gi, '$1 ')).toContain(
        restored.replace('(n)', '').replace(/\b(a)n /gi, '$1 '),
      );
      for (const option of question.options) {
        expect(text.toLowerCase()).toContain(option.toLowerCase());
        expect(question.question.toLowerCase()).not.toContain(option.toLowerCase());
      }
    }
  });

  test('count and difficulty can be set', async () => {
    const ask = (difficulty: string) =>
      quizFrom([
        { kind: 'text', text },
        { kind: 'data', data: { count: 15, difficulty } },
      ]);
    const [easy, hard] = [await ask('easy'), await ask('hard')];
    expectSound(hard, 15);
    expect(hard.questions.map(({ quote }) => quote)).not.toEqual(easy.questions.map(({ quote }) => quote));
  });
});

test.each([
  [
    'hard-wrapped text',
    () =>
      BEES.split('\n')
        .map((line) => wrapped(line).join('\r\n'))
        .join('\r\n'),
  ],
  ['plain text without marks', () => BEES.replace(/^#+ /gm, '')],
  ['text pasted without blank lines', () => BEES.replace(/^#+ /gm, '').replaceAll('\n\n', '\n')],
  ['text with no-break spaces', () => BEES.replaceAll('# ', '#\u00A0')],
  ['HTML', () => htmlOf(BEES)],
  ['DOCX', () => docxOf(BEES)],
  ['PDF', () => pdfOf(BEES)],
])('%s gives the same quiz as the Markdown', async (_, make) => {
  expect(await quizFrom(file(await make()))).toEqual(await quizFrom(BEES));
});

test('the result is Markdown and data, and each question is emitted', async () => {
  const context = recordingContext();
  const result = await run([said(BEES)], { context });
  const { questions } = await quizFrom(BEES);
  const form =
    /^# 📝 Quiz: Knowledge Check\n[^]*Written offline[^]*### Question 10\n.+\n\nA\) .+\nB\) .+\nC\) .+\nD\) .+\n\n\*\*Correct Answer:\*\* [A-D]\n\*\*Explanation:\*\* .+/;
  expect(result).toMatchObject({ parts: [{ text: expect.stringMatching(form) }, { data: { questions } }] });
  expect(context.emitted('data').map(({ data }) => data)).toEqual(
    questions.map((question, index) => ({ index, count: 10, question })),
  );
});

describe('a thin text', () => {
  test('asks for more, and the continuation adds to it', async () => {
    const [opening, rest] = [
      BEES.slice(0, BEES.indexOf('## From egg')),
      BEES.slice(BEES.indexOf('## From egg')),
    ];
    expect(await run([said(opening)])).toEqual({
      state: 'input-required',
      prompt: expect.stringMatching(/found \d of 10.*Add more text/),
    });
    const result = await run([said(opening), said('Add more text.', 'agent'), said(rest)]);
    expect(result).toMatchObject({ parts: [{}, { data: await quizFrom(BEES) }] });
  });

  test('can be answered by asking for fewer questions', async () => {
    const result = await run([said(BEES.slice(0, BEES.indexOf('## What bees'))), said('3 questions')]);
    expect(result).toMatchObject({ parts: [{}, { data: { questions: { length: 3 } } }] });
  });

  test.each([ONE_SENTENCE, '', 'Make a quiz about volcanoes'])('"%s" is too thin', async (text) => {
    expect(await run([said(text)])).toMatchObject({ state: 'input-required' });
  });
});

test('another language is refused by name', async () => {
  const text =
    'Les abeilles vivent dans une ruche où la reine pond tous les œufs. Les ouvrières récoltent le nectar des fleurs et le transforment en miel pour nourrir la colonie pendant tout l’hiver.';
  await expect(run([said(text)])).rejects.toThrow(/in French.*Set up a model/);
});

describe('questions worth answering', () => {
  test('no gap hides a function word', () => {
    const hidden = [...everyDraft(BEES), ...everyDraft(EARTH, chinese)].flatMap(({ answer, distractors }) => [
      answer,
      ...distractors,
    ]);
    expect(
      hidden.filter((text) =>
        /^(the|an?|of|and|is|that|with|it|they|part|的|是|一个|我们|可以|叫做)$/i.test(text),
      ),
    ).toEqual([]);
  });

  test.each([
    ['a heading', '## The queen is the mother of every drone in the hive.'],
    ['a reference', '## References\n\nThe queen is the subject of a long study by the author of this book.'],
    ['a caption', 'Figure 3 shows the queen and a drone on the comb of the hive.'],
    ['an exercise', 'Describe the queen and the drone to a friend who has never seen a hive.'],
    ['a question', 'Why does the queen tolerate a drone in the comb during the summer?'],
    ['code', '```\nThe queen is the variable that holds the drone and the comb.\n```'],
    ['an address', 'The queen is described at https://example.org/bees with every drone and comb.'],
    ['a fragment', 'The lining of the comb in the nest, often referred to as propolis.'],
  ])('%s is not taken for a statement', (_, text) => {
    expect(draftAbout(text.replace(/^[^]*(\n(?!`)|## )/, '').slice(0, 30), text)).toBeUndefined();
  });

  test('the article does not give the answer away', () => {
    const questions = everyDraft(BEES).map(({ question }) => question);
    expect(questions.filter((question) => /\ban? _/i.test(question))).toEqual([]);
    expect(questions.filter((question) => /\ba\(n\) _/i.test(question))).not.toEqual([]);
  });

  test('options are of one kind', () => {
    const years = everyDraft(BEES).filter(({ answer, distractors }) =>
      [answer, ...distractors].some((option) => /^\d{4}$/.test(option)),
    );
    expect(years).not.toEqual([]);
    for (const { answer, distractors } of years)
      expect([answer, ...distractors].join()).toMatch(/^(\d{4},?){4}$/);
  });

  test('another name for the answer is no distractor', () => {
    const text =
      'A sweet white paste that nurses secrete is called brood milk. Brood milk, also called royal jelly, spoils in the sun.';
    const draft = draftAbout('sweet white paste', text);
    expect(draft?.answer).toBe('brood milk');
    expect(draft?.distractors).not.toContain('royal jelly');
  });

  test('citations stay in the quote and out of the question', () => {
    const draft = draftAbout(
      'fatty',
      'The fatty coating that protects a grain of pollen is called pollenkitt.[12] It is sticky.',
    );
    expect(draft).toMatchObject({ answer: 'pollenkitt', question: expect.not.stringContaining('[') });
  });

  test('any text gives sound drafts or none', async () => {
    const words = fc.constantFrom(
      ...BEES.split(' '),
      ...EARTH.split(/(?<=。)/),
      '<div>',
      '|',
      '\n',
      '-\n',
      '(',
      '"',
      '😀',
    );
    await fc.assert(
      fc.property(
        fc.array(words, { maxLength: 300, size: 'max' }),
        fc.constantFrom(english, chinese),
        (parts, language) => {
          for (const { question, answer, distractors } of everyDraft(parts.join(' '), language)) {
            expect(question.split(GAP)).toHaveLength(2);
            expect(new Set([answer, ...distractors].map((option) => option.toLowerCase())).size).toBe(4);
          }
        },
      ),
      { numRuns: 30 },
    );
  });
});
