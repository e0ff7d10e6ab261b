import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findQuote } from '../../main/quiz/checks.ts';
import { passagesOf } from '../../main/quiz/passages.ts';
import { answerLetters } from '../../main/quiz/placement.ts';
import { LETTERS } from '../../main/quiz/quiz.ts';
import { readRequest } from '../../main/quiz/request.ts';
import { readSource } from '../../main/quiz/source.ts';
import { said } from './support.ts';

describe('a request', () => {
  test.each([
    ['Generate a quiz from this text: Ice floats.', { text: 'Ice floats.', count: 10, difficulty: 'medium' }],
    ['Please write 5 hard questions.\nIce floats.', { text: 'Ice floats.', count: 5, difficulty: 'hard' }],
    [
      'Make an easy twelve-question quiz. Ice floats.',
      { text: 'Ice floats.', count: 12, difficulty: 'easy' },
    ],
    ['Ice floats.\n\nQuiz me with 3 questions', { text: 'Ice floats.', count: 3 }],
    ['Make a quiz on hard water: Ice floats.', { text: 'Ice floats.', difficulty: 'medium' }],
    ['请根据下文出五道简单的选择题：冰浮在水上。', { text: '冰浮在水上。', count: 5, difficulty: 'easy' }],
    [
      'Socrates asked 20 hard questions: he knew nothing.',
      { text: 'Socrates asked 20 hard questions: he knew nothing.', count: 10 },
    ],
    ['Make hay while the sun shines.', { text: 'Make hay while the sun shines.', instruction: undefined }],
  ])('%j', async (text, expected) => {
    expect(await readRequest([said(text)])).toMatchObject(expected);
  });

  test('a note beside a file is an instruction, and data may carry text and options', async () => {
    const file = { kind: 'file' as const, file: { bytes: btoa('Ice floats.') } };
    const message = said([
      { kind: 'text', text: 'For my 8th graders' },
      file,
      { kind: 'data', data: { count: 4, text: 'Lead sinks.' } },
    ]);
    expect(await readRequest([message])).toMatchObject({
      instruction: 'For my 8th graders',
      text: 'Ice floats.\n\nLead sinks.',
      count: 4,
    });
  });

  test.each([{ count: 0 }, { count: 51 }, { count: 2.5 }, { count: 'many' }, { difficulty: 'brutal' }])(
    'refuses %j',
    async (data) => {
      await expect(readRequest([said([{ kind: 'data', data }])])).rejects.toThrow(
        /1 to 50|easy, medium or hard/,
      );
    },
  );
});

describe('the source', () => {
  test.each([
    [
      'markup',
      '---\ntitle: Ice\n---\n**Ice** [floats](x) on ![photo](y)`water` &amp; melts.',
      ['Ice floats on water & melts.'],
    ],
    [
      'indented text',
      '    Ice floats on water because\n    it is less dense.',
      ['Ice floats on water because it is less dense.'],
    ],
    ['hyphens', 'The well-\nknown crys-\ntal is known well.', ['The well-known crystal is known well.']],
    ['wrapped Chinese', '冰的密度比水\n小，所以浮起。', ['冰的密度比水小，所以浮起。']],
    ['back matter', 'Ice floats.\n\nReferences\n\nSmith wrote on ice.', ['Ice floats.']],
    [
      'an e-book licence',
      'Free.\n\n*** START OF THE PROJECT GUTENBERG EBOOK ***\n\nIce floats.\n\n*** END OF THE PROJECT GUTENBERG EBOOK ***\n\nDonate.',
      ['Ice floats.'],
    ],
  ])('is read through %s', (_, text, expected) => {
    expect(readSource(text).blocks.map((block) => block.text)).toEqual(expected);
  });

  test('passages always add up to the count', async () => {
    await fc.assert(
      fc.property(
        fc.array(fc.lorem({ mode: 'sentences', maxCount: 20 })),
        fc.integer({ min: 1, max: 50 }),
        (paragraphs, count) => {
          const counts = passagesOf(readSource(paragraphs.join('\n\n')).blocks, count).passages.map(
            (passage) => passage.count,
          );
          expect(counts.reduce((a, b) => a + b)).toBe(count);
          expect(counts).not.toContain(0);
        },
      ),
    );
  });
});

test.each([
  ['“ice floats on   WATER”', 'x', 'Dr. Hale found that ice floats on water in 1801.'],
  ['in 1801. Lead sinks', 'x', 'Dr. Hale found that ice floats on water in 1801. Lead sinks.'],
  [
    'Hale showed that ice floats on water in 1801',
    '1801',
    'Dr. Hale found that ice floats on water in 1801.',
  ],
  ['Dr. Hale found that ice floats on water in 1901', '1901', undefined],
  ['ice', 'ice', undefined],
])('the claimed quote %j', (claimed, answer, expected) => {
  expect(findQuote(claimed, answer, 'Dr. Hale found that ice floats on water in 1801. Lead sinks.')).toBe(
    expected,
  );
});

test('no letter is favoured, within a quiz or at any place across quizzes', () => {
  const keys = Array.from({ length: 1000 }, (_, seed) => answerLetters(10, String(seed)));
  for (const letter of LETTERS) {
    expect(new Set(keys.map((key) => key.filter((other) => other === letter).length))).toEqual(
      new Set([2, 3]),
    );
    for (const place of [0, 9])
      expect(keys.filter((key) => key[place] === letter).length / 1000).toBeCloseTo(0.25, 1);
  }
});
