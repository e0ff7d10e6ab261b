import { describe, expect, onTestFinished, test } from 'vitest';
import { createChatModel } from '../../main/models/chat-model.ts';
import { redoQuestion } from '../../main/quiz/make-quiz.ts';
import { draftFrom } from '../../main/quiz/model-reply.ts';
import { rightOption } from '../../main/quiz/quiz.ts';
import { recordingContext } from '../models/run-context.ts';
import { type Script, startModelServer } from '../support/model-server.ts';
import { countIn, type Item, itemsFor, passageIn, replyWith } from './scripted-teacher.ts';
import { BEES, EARTH, expectSound, fifthsCovered, ONE_SENTENCE, quizFrom, run, said } from './support.ts';

const teacher: Script = ({ prompt }) => replyWith(itemsFor(prompt));

async function modelThat(script: Script, contextTokens?: number) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  return {
    model: createChatModel({ url: server.url, model: 'teacher', contextTokens }),
    requests: server.requests,
  };
}

/** Ten unlike questions that owe nothing to the text. */
const INVENTED: Item[] = 'aorta vein valve atrium ventricle pulse plasma artery capillary septum'
  .split(' ')
  .map((answer, index) => ({
    quote: 'The heart is the pump that drives the blood.',
    question: `Term ${index}?`,
    answer,
    wrong: ['femur', 'retina', 'cochlea'],
    why: 'It is so. This second sentence is too many.',
  }));

test('passages go side by side, and a question is shown before its reply ends', async () => {
  const { model, requests } = await modelThat(({ prompt }) => ({
    text: replyWith(itemsFor(prompt).slice(0, 1)).slice(0, -2),
    fault: 'hang',
  }));
  const context = recordingContext();
  const running = run([said(BEES)], { model, context });
  await expect.poll(() => context.emitted('data')).toHaveLength(5);

  context.cancel();
  await expect(running).rejects.toThrow('Canceled');
  await expect.poll(() => requests.map(({ closedEarly }) => closedEarly)).toEqual(Array(5).fill(true));
});

test('code places the answers, though the model always gives the right one first', async () => {
  const { model } = await modelThat(teacher);
  const quiz = await quizFrom(BEES, { model });
  expectSound(quiz);
  expect(quiz.writer).toBe('teacher');
  for (const question of quiz.questions) expect(question.quote.endsWith(rightOption(question))).toBe(true);
});

test('questions are spread over the text, and each quote is in it', async () => {
  const quiz = await quizFrom(BEES, await modelThat(teacher));
  expect(fifthsCovered(quiz, BEES)).toBeGreaterThanOrEqual(4);
  for (const { quote } of quiz.questions) expect(BEES).toContain(quote);
});

test('a model that writes one question at a time is topped up to the count', async () => {
  const { model, requests } = await modelThat(({ prompt }) => replyWith(itemsFor(prompt).slice(0, 1)));
  expectSound(await quizFrom(BEES, { model }));
  expect(requests).toHaveLength(10);
});

test.each<[string, (item: Item, first: Item) => unknown, RegExp]>([
  [
    'a quote that is not in the text',
    (item) => ({ ...item, quote: 'Bees can count up to nine hundred.' }),
    /copied exactly from the text\.$/,
  ],
  [
    'a rewording of another question',
    (_, first) => ({ ...first, question: `Tell me: ${first.question}` }),
    /different fact/,
  ],
  [
    'a quote on another matter',
    (item) => ({ ...item, question: 'Is it the wax of a hive?', answer: 'no' }),
    /about its quote/,
  ],
  [
    'two equal options',
    (item) => ({ ...item, wrong: [item.answer.toUpperCase(), 'x', 'y'] }),
    /must all differ/,
  ],
  [
    '"all of the above"',
    (item) => ({ ...item, wrong: ['x', 'y', 'All of the above'] }),
    /refer to the other/,
  ],
  ['"以上都对"', (item) => ({ ...item, wrong: ['x', 'y', '以上都对'] }), /refer to the other/],
  ['too few options', (item) => ({ ...item, wrong: ['x'] }), /three wrong answers\.$/],
  [
    'its answer in the question',
    (item) => ({ ...item, question: `Is it ${item.answer}?` }),
    /contain its answer/,
  ],
  ['a letter in the explanation', (item) => ({ ...item, why: 'Option B is right.' }), /by letter/],
])('only a question with %s is asked for again', async (_, spoil, advice) => {
  const { model, requests } = await modelThat(({ prompt }, index) => {
    const items = itemsFor(prompt);
    return replyWith(index === 0 ? [items[0], spoil(items[1]!, items[0]!)] : items);
  });
  expectSound(await quizFrom(BEES, { model }));
  expect(requests.map(({ prompt }) => countIn(prompt)).sort()).toEqual([1, 2, 2, 2, 2, 2]);
  expect(requests.find(({ prompt }) => countIn(prompt) === 1)?.prompt).toMatch(advice);
});

test('a fenced reply is read, and a cut-off one keeps its finished questions', async () => {
  const { model, requests } = await modelThat(({ prompt }, index) => {
    const text = `Here you are:\n\`\`\`json\n${JSON.stringify(itemsFor(prompt), null, 2)}\n\`\`\``;
    return index === 0 ? { text: text.slice(0, -40), finishReason: 'length' } : text;
  });
  expectSound(await quizFrom(BEES, { model }));
  expect(requests.map(({ prompt }) => countIn(prompt)).sort()).toEqual([1, 2, 2, 2, 2, 2]);
});

describe('a model that ignores the schema', () => {
  const optionsOf = ({ answer, wrong }: Item) => wrong.toSpliced(2, 0, answer);
  const labelled = (item: Item) => optionsOf(item).map((option, place) => `${'ABCD'[place]}) ${option}`);
  const inJson = (reshape: (item: Item) => object) => (items: Item[]) =>
    JSON.stringify(items.map((item) => ({ question: item.question, ...reshape(item) })));

  test.each<[string, (items: Item[]) => string]>([
    ['a letter', inJson((item) => ({ options: optionsOf(item), answer: 'C', explanation: item.why }))],
    ['the text of an option', inJson((item) => ({ choices: labelled(item), correct_answer: item.answer }))],
    ['an index', inJson((item) => ({ options: optionsOf(item), answerIndex: 2, quote: item.quote }))],
    [
      'options keyed by letter',
      inJson((item) => ({
        options: Object.fromEntries(labelled(item).map((each) => each.split(') '))),
        answer: 'c',
      })),
    ],
    [
      'Markdown',
      (items) =>
        items
          .map(
            (item, index) =>
              `### Question ${index + 1}\n${item.question}\n\n${labelled(item).join('\n')}\n\n**Correct Answer:** C\n**Explanation:** ${item.why}`,
          )
          .join('\n\n'),
    ],
  ])('may answer with %s, and code finds the quotes', async (_, write) => {
    const quiz = await quizFrom(BEES, await modelThat(({ prompt }) => write(itemsFor(prompt))));
    expectSound(quiz);
    for (const question of quiz.questions) {
      expect(BEES).toContain(question.quote);
      expect(question.quote.endsWith(rightOption(question))).toBe(true);
      expect(question.explanation).not.toBe('');
    }
  });

  test.each([
    ['a number that may count from 0 or 1', ['red', 'green', 'blue', 'grey'], 2],
    ['a letter that is also an option', ['O', 'A', 'B', 'AB'], 'B'],
  ])('is not guessed at when its answer is %s', (_, options, answer) => {
    expect(draftFrom(JSON.stringify({ question: 'Which?', options, answer, why: 'So.' }))).toBeUndefined();
  });

  test('gets no quote for a question that the text does not answer', async () => {
    const { model } = await modelThat(replyWith(INVENTED.map(({ quote, ...item }) => item)));
    await expect(quizFrom(BEES, { model })).rejects.toThrow(/copied exactly/);
  });

  test('may ask about any part of the text', async () => {
    const items = itemsFor(`<text>\n${BEES}\n</text>\nWrite 14 multiple-choice`);
    expectSound(await quizFrom(BEES, await modelThat(replyWith(items))));
  });
});

describe('a model that fails is an error, never the offline writer', () => {
  test('a refusal gives the reason and ends the other calls', async () => {
    const { model, requests } = await modelThat((_, index) =>
      index === 4 ? { status: 402, error: 'No credit left' } : { fault: 'hang' },
    );
    await expect(quizFrom(BEES, { model })).rejects.toThrow('No credit left');
    await expect.poll(() => requests.filter(({ closedEarly }) => closedEarly)).toHaveLength(4);
  });

  test('nonsense is given up on', async () => {
    const { model, requests } = await modelThat('I would rather not.');
    await expect(quizFrom(BEES, { model })).rejects.toThrow(/teacher kept writing.*stronger model/);
    expect(requests.length).toBeLessThanOrEqual(20);
  });
});

test('one sentence gives ten, and those that it does not support are marked', async () => {
  const supported = { ...INVENTED[0], question: 'What drives the blood?', answer: 'The heart' };
  const { model, requests } = await modelThat(replyWith([supported, ...INVENTED]));
  const quiz = await quizFrom(ONE_SENTENCE, { model });
  expectSound(quiz);
  expect(passageIn(requests[0]!.prompt)).toBe('The heart is the pump that drives the blood.');
  expect(quiz.questions[0]).toMatchObject({
    quote: 'The heart is the pump that drives the blood.',
    explanation: 'It is so.',
  });
  expect(quiz.questions.map(({ beyondSource }) => beyondSource)).toEqual([undefined, ...Array(9).fill(true)]);
});

test('a topic is enough for a model, but a bare instruction is not', async () => {
  const { model, requests } = await modelThat(replyWith(INVENTED));
  expect(await run([said('Generate a quiz from this text:')], { model })).toMatchObject({
    state: 'input-required',
  });
  expectSound(await quizFrom('Make a quiz about the heart', { model }));
  expect(requests.map(({ prompt }) => prompt)).toEqual([expect.stringContaining('about the heart')]);
});

test("the owner's instructions, the difficulty and the text's language reach the model", async () => {
  const { model, requests } = await modelThat({ status: 401 });
  await expect(
    quizFrom(`请出1道较难的选择题：${EARTH}`, { model, instructions: 'Speak like a pirate.' }),
  ).rejects.toThrow();
  expect(requests[0]?.prompt).toMatch(/^Speak like a pirate\.[^]*Write 1 [^]*in Chinese[^]*Make them hard/);
});

test('a book is sampled from end to end within a small context', async () => {
  const page = (number: number) =>
    `Page ${number} has ${number}a and ${number}b and ${number}c and ${number}d in part ${number}e.\n\n`;
  const book = Array.from({ length: 10_000 }, (_, number) => page(number)).join('');
  const { model, requests } = await modelThat(teacher, 2048);
  expect(fifthsCovered(await quizFrom(book, { model }), book)).toBe(5);
  expect(Math.max(...requests.map(({ inputTokens }) => inputTokens))).toBeLessThan(1024);
});

test.each(['offline', 'with a model'])(
  'one question is redone %s from the same part of the text',
  async (way) => {
    const model = way === 'offline' ? undefined : (await modelThat(teacher)).model;
    const { questions } = await quizFrom(BEES, { model });
    const old = questions.toSorted((a, b) => BEES.indexOf(a.quote) - BEES.indexOf(b.quote))[9]!;
    const request = { text: BEES, count: 10, difficulty: 'medium' as const };
    const fresh = await redoQuestion(
      request,
      old,
      questions,
      { model, instructions: '' },
      recordingContext(),
    );
    expect(questions.map(({ quote }) => quote)).not.toContain(fresh.quote);
    expect(fresh.answer).toBe(old.answer);
    expect(BEES.indexOf(fresh.quote)).toBeGreaterThan(BEES.length / 2);
  },
);
