import { expect, test } from 'vitest';
import { serveSkep } from '../support/cli.ts';
import { QUIZ_SKILL, startHost } from '../support/host.ts';
import { accessibilityFaults, expectText, openPanel } from '../support/panel.ts';
import { askForQuiz, dropOnWindow, openTab, pressStart, pressStop } from '../support/story.ts';

test('drop a skill, start it, get a signed quiz, stop it, and find it all after a crash', async (context) => {
  const first = await serveSkep();
  const page = await openPanel(context, first.panel);
  await expectText(page, 'Turn a skill into an agent');
  expect(page.url()).not.toContain('token');
  expect(await accessibilityFaults(page)).toEqual([]);

  await dropOnWindow(page, QUIZ_SKILL);
  await page.getByRole('tab', { name: 'Try' }).waitFor();
  const [{ id, did }] = await first.api.agents.list.query();
  await first.api.agents.update.mutate({ id, settings: { port: 0 } });
  await pressStart(page);
  const { url } = await first.api.agents.get.query({ id });
  await expectText(page, url);

  await askForQuiz(page);
  await expectText(page, 'Written offline');
  const [{ key, callerId }] = (await first.api.tasks.list.query({})).tasks;
  expect(callerId).toBe((await first.api.identity.get.query({})).did);
  const { task } = await first.api.tasks.get.query({ key });
  const { questions } = task.artifacts[0].parts.find(({ kind }) => kind === 'data').data;
  await page.getByRole('group', { name: 'Quiz' }).press(questions[0].answer);
  await expectText(page, 'Score 1 / 10');
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole('textbox', { name: 'Message' }).fill('typed, not sent');
  await openTab(page, 'Logs');
  await expectText(page, `Task ${task.id} is completed`);
  await pressStop(page);
  await expect(fetch(`${url}/health`)).rejects.toThrow();

  await first.kill('SIGKILL');
  await expectText(page, 'Reconnecting to the host');
  await page.getByRole('button', { name: /Export/ }).click();
  await page.getByText("Skep's host is not answering").waitFor();
  const second = await serveSkep([], { SKEP_HOME: first.home });
  await page.getByText('Reconnecting to the host').waitFor({ state: 'hidden' });
  await second.api.agents.rename.mutate({ id, name: 'still-live' });
  await page.getByRole('heading', { name: 'still-live' }).waitFor();

  await page.reload();
  await openTab(page, 'Settings');
  await expectText(page, did);
  await openTab(page, 'Tasks');
  await page.getByRole('option', { name: /Completed/ }).click();
  await expectText(page, 'Signature verified');
  await openTab(page, 'Try');
  expect(await page.getByRole('textbox', { name: 'Message' }).inputValue()).toBe('typed, not sent');
}, 120_000);

test('a newcomer reaches a quiz in three clicks', async (context) => {
  const { ready, host } = await startHost();
  host.agents.overrideAll({ port: 0 });
  const page = await openPanel(context, ready.panel);
  for (const name of ['Try the quiz agent', 'Use a sample chapter', 'Send']) {
    await page.getByRole('button', { name, exact: true }).click();
  }
  await expectText(page, 'Question 1 of 10');
});

test('without the token, the page says how to get in and shows nothing', async (context) => {
  const { address } = await startHost({ folders: [QUIZ_SKILL] });
  const page = await openPanel(context, address.url);
  await expectText(page, 'This page needs its access token');
  expect(await page.content()).not.toContain('quiz');
});
