import type { Page } from 'playwright-core';
import { expect, test, type TestContext } from 'vitest';
import { toMarkdown } from '../../main/quiz/formats/markdown.ts';
import { rightOption } from '../../main/quiz/quiz.ts';
import { ECHO_SKILL, QUIZ_SKILL, startHost } from '../support/host.ts';
import { startModelServer } from '../support/model-server.ts';
import { accessibilityFaults, downloaded, expectText, openPanel } from '../support/panel.ts';
import { itemsFor, replyWith } from './scripted-teacher.ts';
import { BEES, EARTH, quizFrom } from './support.ts';

async function tryAgent(context: TestContext, skill: string, env = {}, locale = 'en-US') {
  const { ready, agent } = await startHost({ folders: [skill], env });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}/try`, { locale });
  return { page, player: page.getByRole('group', { name: /^(Quiz|测验)$/ }) };
}

async function send(page: Page, text: string) {
  await page.getByRole('main').getByRole('textbox').fill(text);
  await page.keyboard.press('Enter');
}

const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name });

test('the sample is played by keyboard, with explanations and a score', async (context) => {
  const { page, player } = await tryAgent(context, QUIZ_SKILL);
  const { questions } = await quizFrom(BEES);
  await button(page, 'Use a sample chapter').click();
  await expect.poll(() => page.getByRole('main').getByRole('textbox').inputValue()).toBe(BEES);
  await button(page, 'Send').click();
  await expectText(page, /Written offline/i);

  await player.focus();
  for (const [index, { question, answer, explanation }] of questions.entries()) {
    await expectText(page, question);
    await page.keyboard.press(index === 2 ? (answer === 'A' ? '2' : '1') : answer.toLowerCase());
    await expectText(page, `${index === 2 ? `The answer is ${answer}.` : 'Right.'} ${explanation}`);
    if (index === 2) expect(await accessibilityFaults(page)).toEqual([]);
    await page.keyboard.press('Enter');
  }
  await expectText(page, '9 of 10 right');
  expect(await player.getByRole('listitem').innerText()).toContain(rightOption(questions[2]!));

  await button(page, 'Retry the 1 missed').click();
  await page.keyboard.press(questions[2]!.answer);
  await page.keyboard.press('Enter');
  await expectText(page, '10 of 10 right');
});

test('an edited and a redone question outlive a reload and go into the export', async (context) => {
  const { page } = await tryAgent(context, QUIZ_SKILL);
  const { questions } = await quizFrom(BEES);
  await send(page, BEES);
  await button(page, 'Edit this question').click();
  await page.getByRole('textbox', { name: 'Option B' }).fill(questions[0]!.options[0]!);
  expect(await button(page, 'Save').isDisabled()).toBe(true);
  await page.getByRole('textbox', { name: 'Option B' }).fill('a <b>wasp</b>');
  await button(page, 'Save').click();
  await page.keyboard.press('ArrowRight');
  await button(page, 'Write another in its place').click();
  await expectText(page, /Question 2 of 10[^]*Restore the original/);

  await page.reload();
  await expectText(page, 'a <b>wasp</b>');
  await button(page, 'Export').click();
  const file = await downloaded(page, () => page.getByRole('menuitem', { name: 'JSON' }).click());
  const [edited, redone, ...rest] = JSON.parse(file.text).questions;
  expect(file.name).toBe('The Honey Bee Colony.json');
  expect(edited.options[1]).toBe('a <b>wasp</b>');
  expect(questions.map(({ quote }) => quote)).not.toContain(redone.quote);
  expect(rest).toEqual(questions.slice(2));
});

test('play starts on the first questions while the model writes the rest', async (context) => {
  const rest = Promise.withResolvers<void>();
  await using server = await startModelServer(async ({ prompt }, index) => {
    if (index > 0) await rest.promise;
    return replyWith(itemsFor(prompt));
  });
  const { page, player } = await tryAgent(context, QUIZ_SKILL, server.env);
  await send(page, BEES);
  await expectText(page, '2 of 10 written');
  await player
    .getByRole('button', { name: /^[A-D]/ })
    .filter({ hasNotText: 'wrong ending' })
    .click();
  expect(BEES).toContain(await player.locator('blockquote').innerText());

  rest.resolve();
  await expectText(page, /test-model[^]*Score 1 \/ 10/i);
});

test('count and difficulty are chosen beside Send, in Chinese too', async (context) => {
  const { page } = await tryAgent(context, QUIZ_SKILL, {}, 'zh-CN');
  const { questions } = await quizFrom(`Write 5 hard questions.\n${EARTH}`);
  await page.getByLabel('题目数量').selectOption('5');
  await page.getByLabel('难度').selectOption('hard');
  await send(page, EARTH);
  await button(page, '导出').click();
  const file = await downloaded(page, () => page.getByRole('menuitem', { name: 'JSON' }).click());
  expect(JSON.parse(file.text).questions).toEqual(questions);
});

test('a quiz that comes as Markdown alone is played, and other Markdown is not', async (context) => {
  const { page, player } = await tryAgent(context, ECHO_SKILL);
  await send(page, '### Question 1\nWhat is left of a quiz without options?');
  await page.getByRole('heading', { name: 'Question 1' }).waitFor();
  await send(page, toMarkdown(await quizFrom(BEES)));
  await expect.poll(() => player.innerText()).toContain('Question 1 of 10');
});
