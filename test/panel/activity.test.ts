import { expect, test } from 'vitest';
import { ECHO_SKILL, QUIZ_SKILL, startHost } from '../support/host.ts';
import { accessibilityFaults, downloaded, expectText, openPanel } from '../support/panel.ts';
import { CHAPTER } from '../support/story.ts';
import { finishedTask } from './tasks.ts';

async function pick(page, select, option) {
  await page.getByRole('combobox', { name: select }).click();
  await page.getByRole('option', { name: option, exact: true }).click();
}

test('tasks are listed across agents, and can be searched, opened, answered, run again and exported', async (context) => {
  const { ready, host, api } = await startHost({ folders: [ECHO_SKILL, QUIZ_SKILL] });
  const [echo, quiz] = ['echo', 'quiz-generation'].map((name) => host.agents.get(name));
  const chinese = await finishedTask(echo, '蜜蜂用舞蹈传递消息');
  await Promise.all(Array.from({ length: 450 }, (_, number) => finishedTask(echo, `routine ${number}`)));
  await finishedTask(quiz, 'Too short.');
  const page = await openPanel(context, `${ready.panel}#/tasks`);
  const list = page.getByRole('listbox', { name: 'Tasks' });
  const rows = list.getByRole('option');
  await expectText(page, /Needs input\s+Too short.\s+quiz-generation\s+Unsigned caller/);

  await expect
    .poll(async () => (await list.evaluate((element) => element.scrollTo(0, 1e6)), list.innerText()))
    .toContain('蜜蜂');
  expect(await rows.count()).toBeLessThan(50);
  await page.getByRole('button', { name: 'Back to newest' }).click();
  await expectText(page, 'Too short.');

  await page.getByRole('searchbox').fill('舞蹈');
  await expect.poll(() => rows.allInnerTexts()).toEqual([expect.stringContaining('蜜蜂')]);
  await list.press('ArrowDown');
  await expectText(page, 'Signature verified');
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByText('Details', { exact: true }).click();
  await expectText(page, new RegExp(`echo @ \\w{8}[^]*${chinese.id}[^]*Received[^]*Started[^]*Completed`));
  await page.getByText('Wire', { exact: true }).click();
  await expectText(page, '"kind": "task"');
  const saved = await downloaded(page, () => page.getByRole('button', { name: 'Export as JSON' }).click());
  expect(JSON.parse(saved.text)).toMatchObject({ id: chinese.id, status: { state: 'completed' } });
  await page.getByRole('button', { name: 'Run again' }).click();
  await expect.poll(() => rows.count()).toBe(2);
  const exported = await downloaded(page, () =>
    page.getByRole('button', { name: /Export this list/ }).click(),
  );
  expect(JSON.parse(exported.text)).toHaveLength(2);

  await page.getByRole('searchbox').clear();
  await pick(page, 'State', 'Needs input');
  await rows.filter({ hasText: 'Too short.' }).click();
  await page.getByText('Conversation', { exact: true }).click();
  await page.getByLabel('Your answer').fill(CHAPTER);
  await page.getByRole('button', { name: 'Send' }).click();
  await expectText(page, /No task matches[^]*Question 1 of 10/);

  const { key } = await finishedTask(quiz, 'Short again.');
  await rows.click();
  await page.getByRole('button', { name: 'Cancel task' }).click();
  await expect.poll(async () => (await api.tasks.get.query({ key })).task.state).toBe('canceled');
});

test('a result that was changed after it was signed is marked', async (context) => {
  const { ready, host, agent } = await startHost({ folders: [ECHO_SKILL] });
  const { key } = await finishedTask(agent, 'pay 10');
  await host.taskStore.database
    .updateTable('task_events')
    .set(({ fn, val }) => ({ event: fn('replace', ['event', val('pay 10'), val('pay 99')]) }))
    .execute();
  await expectText(await openPanel(context, `${ready.panel}#/tasks/${key}`), /pay 99\s+Signature failed/);
});

test('the log follows its end, filters, pauses and exports, with secrets hidden', async (context) => {
  const { ready, host, agent, address } = await startHost({ folders: [ECHO_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/logs`);
  const log = page.getByRole('log');
  await expectText(page, 'Started at');
  for (const burst of ['first', 'second']) {
    for (let number = 1; number <= 6000; number += 1) agent.log.info(`${burst} burst, line ${number}`);
    await expectText(page, `${burst} burst, line 6000`);
  }
  host.log.error(`refused ${address.token}`);
  await expectText(page, 'refused [redacted]');
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole('button', { name: 'Pause' }).click();
  agent.log.warn('while paused');
  await host.logbook.read({ limit: 1 });
  await host.agents.rename(agent, 'renamed');
  await expectText(page, 'renamed');
  expect(await log.innerText()).not.toContain('while paused');
  await page.getByRole('button', { name: 'Resume' }).click();
  await expectText(page, 'while paused');

  await pick(page, 'Level', 'Warnings and errors');
  await expect.poll(() => log.locator('time').count()).toBe(2);
  await page.getByRole('searchbox').fill('PAUSED');
  await expect.poll(() => log.locator('time').count()).toBe(1);
  const { text } = await downloaded(page, () => page.getByRole('button', { name: /Export/ }).click());
  expect(text).toMatch(/^\S+Z warn renamed while paused\n$/);
});
