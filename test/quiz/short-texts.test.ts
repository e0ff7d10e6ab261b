import { describe, expect, test } from 'vitest';
import { chinese } from '../../main/quiz/offline/chinese.ts';
import { english } from '../../main/quiz/offline/english.ts';
import { writeOffline } from '../../main/quiz/offline/writer.ts';
import { readSource } from '../../main/quiz/source.ts';
import { BEES, expectSound, quizFrom } from './support.ts';

const WATER =
  'The water cycle describes how water moves around the Earth. The sun heats the oceans and turns liquid water into vapor. This process is called evaporation. Plants also release vapor from their leaves through transpiration. As the vapor rises, it cools and forms tiny droplets. This is known as condensation. The droplets gather to form clouds. When the droplets become heavy, they fall as rain, snow or hail. This is called precipitation. Some water flows over the land into rivers as runoff. Some soaks into the soil in a process called infiltration. Underground layers of rock that hold water are called aquifers. About 97 percent of the water on Earth is salty. Most fresh water is frozen in glaciers.';
const ORGANELLES = [
  ['Nucleus', 'holds the genetic material'],
  ['Ribosome', 'the site of protein synthesis'],
  ['Vacuole', 'stores sap and keeps a plant rigid'],
  ['Cell wall', 'a stiff outer layer of cellulose'],
];

const draftsOf = (text: string, count = 50) =>
  writeOffline(readSource(text), english, { count, difficulty: 'medium', asked: [] });
const termsOf = (text: string, language = english) =>
  language
    .read([text], new Set(), false)
    .flat()
    .flatMap(({ clarity, mentions }) => (clarity > 0 ? mentions : []))
    .filter(({ isIncidental }) => !isIncidental)
    .map(({ term }) => `${term.text}: ${term.kind}`);

test('a paragraph of a school book gives ten, and "This is called" keeps what it names', async () => {
  const quiz = await quizFrom(WATER);
  expectSound(quiz);
  expect(quiz.questions.map(({ question }) => question)).toContain(
    'The sun heats the oceans and turns liquid water into vapor. This process is called _____.',
  );
  for (const { quote } of quiz.questions) expect(WATER).toContain(quote);
  expect(quiz.questions.filter(({ quote }) => quote.includes('The sun heats'))).toHaveLength(1);
});

test('a text that repeats itself gives what one copy gives', () => {
  expect(draftsOf(`${BEES}\n\n`.repeat(50))).toEqual(draftsOf(BEES));
});

test('a sentence that opens with a pronoun comes with the one before', () => {
  const lead = 'The next one is harder to see.';
  const drafts = draftsOf(`${WATER}\n\n${lead} It turns ice straight into gas and is called sublimation.`);
  expect(drafts.find(({ answer }) => answer === 'sublimation')?.question).toMatch(`${lead} It turns`);
});

test('clauses are asked about one by one only when the sentences run out', () => {
  const text = `${WATER}\n\nThe loss of ice as a gas is called sublimation, whereas the growth of frost on a cold night is called deposition.`;
  const stems = (count: number) => draftsOf(text, count).map(({ question }) => question);
  expect(stems(50)).toEqual(
    expect.arrayContaining([
      'The loss of ice as a gas is called _____.',
      'The growth of frost on a cold night is called _____.',
    ]),
  );
  expect(stems(8).filter((stem) => stem.includes('frost'))).toEqual([expect.stringContaining('whereas')]);
});

test('the title does not give an answer away', () => {
  const answers = (text: string) => draftsOf(text, 6).map(({ answer }) => answer);
  expect(answers(WATER)).toContain('evaporation');
  expect(answers(`# Evaporation\n\n${WATER}`)).not.toContain('evaporation');
});

describe('notes', () => {
  const lines = (form: (term: string, meaning: string) => string) =>
    ORGANELLES.map(([term, meaning]) => form(term, meaning)).join('\n');

  test.each([
    ['a list', lines((term, meaning) => `- **${term}**: ${meaning}`)],
    ['plain lines', lines((term, meaning) => `${term} – ${meaning}`)],
    ['paragraphs', lines((term, meaning) => `${term}: ${meaning}\n`)],
    [
      'a table',
      `| Term | What it is or does |\n|-|-|\n${lines((term, meaning) => `| ${term} | ${meaning} |`)}`,
    ],
    [
      'an HTML table',
      `<table>${lines((term, meaning) => `<tr><td>${term}</td><td>${meaning}</td></tr>`)}</table>`,
    ],
  ])('a glossary in %s asks for each term among the others', (_, text) => {
    const drafts = draftsOf(text);
    expect(drafts.map(({ answer, question }) => [answer, question.replace('_____: ', '')])).toEqual(
      ORGANELLES,
    );
    for (const { answer, distractors } of drafts)
      expect([answer, ...distractors].sort()).toEqual(ORGANELLES.map(([term]) => term).sort());
  });

  test.each([
    ['speeches', ['Ann', 'Ben', 'Ann', 'Ben'].map((name, n) => `${name}: the ferry leaves at pier ${n}`)],
    [
      'labels',
      ['Note', 'Step 1', 'Step 2', 'Source'].map((label, n) => `${label}: the ferry leaves at pier ${n}`),
    ],
  ])('%s are no glossary', (_, rows) => {
    expect(draftsOf(rows.join('\n'))).toEqual([]);
  });

  test('an item of a list needs no full stop', () => {
    const item = 'The loss of ice as a gas is called sublimation';
    expect(draftsOf(`${WATER}\n\n- ${item}`)).toContainEqual(expect.objectContaining({ quote: item }));
  });
});

test.each([
  ['Iceland sits on a ridge in the ocean.', 'Iceland: name place'],
  ['Alfred Wegener proposed the theory in a lecture.', 'Alfred Wegener: name person'],
  ['Julius Caesar conquered Gaul with six legions.', 'Gaul: name place'],
  ['The point above the focus is the epicentre.', 'epicentre: singular'],
  ['Minors are bound by contracts for food.', 'minors: plural person'],
  ['Plants store extra glucose as starch.', 'starch: singular'],
  ['Exceptions signal errors that occur while a program runs.', 'errors: plural'],
  ['Mercury is the smallest planet, and nearer the sun than Mars.', 'Mercury: name place'],
  ['The Romans overthrew their last king in 509 BC.', '509: year BC'],
  ['Roman engineers built aqueducts across the valleys.', 'Roman engineers: plural person'],
  ['Sugar is made by the Calvin cycle in the stroma.', 'Calvin cycle: singular'],
  ['The total that buyers want is called the quantity demanded.', 'quantity demanded: singular'],
])('in %j the term is %j', (sentence, term) => {
  expect(termsOf(sentence)).toContain(term);
});

test.each([
  ['The Romans overthrew their last king in a revolt.', /overthrew/],
  ['The usual remedy is damages, which aim to repair the loss.', /aim/],
  ['The Assembly adopted the Declaration of the Rights of Man and of the Citizen.', /^Citizen/],
])('%j has no term like %s', (sentence, piece) => {
  expect(termsOf(sentence).filter((term) => piece.test(term))).toEqual([]);
});

test('a word that could be an abbreviation may end a sentence', () => {
  const [sentences] = english.read(
    ['It has most of the mass. Mercury is near the Sun. Venus is hot.'],
    new Set(),
    false,
  );
  expect(sentences).toHaveLength(3);
});

test.each([
  ['水分从叶片散失的过程叫做蒸腾作用。', '蒸腾作用: noun'],
  ['英国科学家普利斯特利发现植物可以更新空气。', '普利斯特利: name person'],
  ['根吸收的水分通过导管运输到叶片。', '导管: noun'],
  ['唐诗是中国古典诗歌发展的高峰。', '唐诗: noun'],
])('in %j the term is %j', (sentence, term) => {
  expect(termsOf(sentence, chinese)).toContain(term);
});
