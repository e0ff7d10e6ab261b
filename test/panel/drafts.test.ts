import { expect, test } from 'vitest';
import { QUIZ_SKILL, startHost } from '../support/host.ts';
import { expectText, openPanel } from '../support/panel.ts';
import { askForQuiz, CHAPTER, openTab } from '../support/story.ts';
import { finishedTask } from './tasks.ts';

const stored = (page) => page.evaluate<string>('JSON.stringify(localStorage)');

test('what was typed outlives a removal, and goes once the agent is deleted from elsewhere', async (context) => {
  const { ready, api, agent } = await startHost({ folders: [QUIZ_SKILL] });
  const { id } = agent;
  const page = await openPanel(context, `${ready.panel}#/agents/${id}`);
  await askForQuiz(page);
  expect(await stored(page)).not.toContain('skep.quiz.');

  await page.getByRole('button', { name: 'Edit this question' }).click();
  await page.getByRole('textbox', { name: 'Explanation' }).fill('private edit');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByRole('button', { name: 'Edit this question' }).click();
  await page.getByRole('textbox', { name: 'Explanation' }).fill('private half-edit');
  await page.getByRole('textbox', { name: 'Message' }).fill('private message');
  const { key } = await finishedTask(agent, 'Too short.');
  await page.goto(`${ready.panel}#/tasks/${key}`);
  await page.getByLabel('Your answer').fill('private answer');

  await api.agents.remove.mutate({ id });
  await page.evaluate(`localStorage['skep.answer.999'] = '"of no task"'`);
  await page.reload();
  await expect.poll(() => stored(page)).not.toContain('of no task');
  expect((await stored(page)).match(/private/g)).toHaveLength(4);

  await api.agents.purge.mutate({ id });
  await page.reload();
  await expect.poll(() => stored(page)).not.toMatch(new RegExp(`private|${id}`));
});

test('a price that was typed and left is not taken for the saved one', async (context) => {
  const { ready, agent } = await startHost({ folders: [QUIZ_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}/settings`);
  await page.getByLabel('Per task').fill('5');
  await page.reload();
  await expectText(page, 'This price is not saved yet.');
  await page.getByRole('button', { name: 'Discard' }).click();
  expect(await page.getByLabel('Per task').inputValue()).toBe('');
});

test("a new skill in a deleted one's folder does not get its unsaved text", async (context) => {
  const { ready, api } = await startHost();
  const add = async () => (await api.agents.addBundled.mutate({ skill: 'echo' }))[0];
  const { id, skills } = await add();
  const page = await openPanel(context, `${ready.panel}#/agents/${id}/skill`);
  await page.locator('.cm-content').fill('private draft');
  await expect.poll(() => api.skills.drafts.query({ folder: skills[0].folder })).toHaveLength(1);
  await api.agents.remove.mutate({ id });
  await page.evaluate(`location.hash = '#/settings/data'`);
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByRole('button', { name: 'Delete key and history' }).click();
  await expect.poll(() => api.agents.removed.query()).toEqual([]);

  expect((await add()).skills[0].folder).toBe(skills[0].folder);
  await page.getByRole('navigation').getByText('echo').click();
  await openTab(page, 'Skill');
  await expectText(page, 'name: echo');
});

test('edits to a negotiated quiz last as long as its round of bids is the latest', async (context) => {
  const { ready } = await startHost({ folders: [QUIZ_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/negotiate`);
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  await page.getByLabel('Task', { exact: true }).fill(`Make a quiz.\n\n${CHAPTER}`);
  await press('Collect bids');
  await press('Award task');
  await press('Edit this question');
  await page.getByRole('textbox', { name: 'Question', exact: true }).fill('private edit');
  await press('Save');
  await press('Edit this question');
  await page.getByRole('textbox', { name: 'Explanation' }).fill('private half-edit');

  await page.evaluate(`localStorage['skep.quiz..Why?'] = '{"0":"as 0.1.0 left it"}'`);
  await page.reload();
  await expect.poll(() => stored(page)).not.toContain('as 0.1.0 left it');
  await expectText(page, 'private edit');
  expect(await stored(page)).toContain('private half-edit');

  await press('Collect bids');
  await expect.poll(() => stored(page)).not.toContain('private');
});
