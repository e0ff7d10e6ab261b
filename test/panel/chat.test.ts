import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ECHO_SKILL, QUIZ_SKILL, skillFolder, startHost } from '../support/host.ts';
import { startModelServer } from '../support/model-server.ts';
import { accessibilityFaults, bulkyDrafts, downloaded, expectText, openPanel } from '../support/panel.ts';
import { scratchFolder } from '../support/scratch.ts';
import { askForQuiz, openTab, sendMessage } from '../support/story.ts';

test('an answer streams, can be canceled, shows its cost, and fails with the provider’s reason', async (context) => {
  await using model = await startModelServer([
    { text: 'Half an answer', fault: 'hang' },
    { text: 'A **whole** answer', cost: 0.0125 },
    { status: 402, error: 'Out of credit' },
  ]);
  const { ready, agent } = await startHost({ folders: [skillFolder('writer', 'prompt')], env: model.env });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}`);

  await sendMessage(page, 'one');
  await expectText(page, /Half an answer\s+Working/);
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expectText(page, 'Canceled');
  await sendMessage(page, 'two');
  await expectText(page, /A whole answer\s+Signature verified/);
  await sendMessage(page, 'three');
  await expectText(page, /Out of credit[^]*Failed/);
  expect(model.requests.at(-1).prompt).toContain('A **whole** answer');
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole('link', { name: 'Details' }).nth(1).click();
  await page.getByRole('region', { name: 'Task' }).getByText('Details').click();
  await expectText(page, /Caller\s+You[^]*\d+ in, 5 out\s+Cost\s+\$0\.0125[^]*Model call/);
  await openTab(page, 'Try');
  await page.getByRole('button', { name: 'New conversation' }).click();
  await expectText(page, 'Try writer');
});

test('output stays text: no script runs and no image loads', async (context) => {
  const { ready, agent, address } = await startHost({ folders: [ECHO_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}`);
  const fetched = [];
  page.on('request', (request) => request.url().includes('pixel') && fetched.push(request.url()));
  const pixel = `${address.url}/pixel.png`;
  await sendMessage(
    page,
    `![chart](${pixel}) <img src="${pixel}" onerror="document.title='ran'"> [click](javascript:document.title='ran') [inside](#/settings)`,
  );
  await expectText(page, 'Signature verified');
  const thread = page.getByRole('region', { name: 'Conversation' });
  expect(await thread.locator('img').count()).toBe(0);
  expect(await thread.getByRole('link').allInnerTexts()).toEqual(['chart', 'Details']);
  expect(fetched).toEqual([]);
});

test('output that is huge or tangled is shown as far as it can be', async (context) => {
  const { ready, agent } = await startHost({ folders: [ECHO_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}`);
  const huge = `${'_a_*'.repeat(7000)}${' and so on'.repeat(20_000)}`;
  await sendMessage(page, '>'.repeat(20_000));
  await expectText(page, 'Signature verified');
  await sendMessage(page, huge);
  await expect.poll(() => page.getByText('Signature verified').count()).toBe(2);
  expect(await page.locator('main :is(blockquote, em)').count()).toBe(0);
  const saved = await downloaded(page, () =>
    page.getByRole('button', { name: 'Download all of it' }).last().click(),
  );
  expect(saved.text).toBe(huge);
});

test('an attachment outlives a reload and arrives whole, and a refused message stays in the box', async (context) => {
  const { ready, agent, api } = await startHost({ folders: [ECHO_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}`);
  const file = join(scratchFolder({ '笔记.txt': '蜂 notes' }), '笔记.txt');
  await page.locator('input[type=file]').setInputFiles(file);
  await expect.poll(() => bulkyDrafts(page)).toEqual([1]);
  rmSync(file);
  await page.reload();
  await expectText(page, '笔记.txt');
  await sendMessage(page, 'see attached');
  await expectText(page, 'Signature verified');
  const saved = await downloaded(page, () =>
    page
      .getByRole('button', { name: /^笔记.txt/ })
      .first()
      .click(),
  );
  expect(saved.text).toBe('蜂 notes');
  await expect.poll(() => bulkyDrafts(page)).toEqual([0]);

  await api.agents.update.mutate({ id: agent.id, settings: { maxRequestBytes: 1024 } });
  await sendMessage(page, 'long '.repeat(500));
  await page.getByRole('main').getByRole('alert').waitFor();
  expect(await page.getByRole('textbox', { name: 'Message' }).inputValue()).toBe('long '.repeat(500));
});

test('a remote agent is added by address, checked, and tried through a question to a quiz', async (context) => {
  const elsewhere = await startHost({ folders: [QUIZ_SKILL], overrides: { auth: 'open' } });
  const { ready, api } = await startHost();
  const page = await openPanel(context, `${ready.panel}#/remote`);
  await page.getByRole('button', { name: 'Add by address' }).click();
  await page.getByLabel('Address', { exact: true }).fill(`${elsewhere.agent.url}/nothing-here`);
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await page.getByLabel('Address', { exact: true }).fill(elsewhere.agent.url);
  await page.keyboard.press('Enter');

  await sendMessage(page, 'Too short.');
  await expectText(page, 'Needs input');
  await expect.poll(() => bulkyDrafts(page)).toContain(1);
  await page.reload();
  await expectText(page, /Too short[^]*Needs input/);
  await askForQuiz(page);
  expect((await elsewhere.api.tasks.list.query({})).tasks).toHaveLength(1);
  await openTab(page, 'Agent card');
  await expectText(page, elsewhere.agent.identity.publicKey);
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole('button', { name: 'Remove' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await expect.poll(() => api.remote.list.query()).toEqual([]);
  await expect.poll(() => bulkyDrafts(page)).toEqual([]);
});

test("a remote agent's answer is followed again after a reload", async (context) => {
  await using model = await startModelServer({ text: 'Half an answer', fault: 'hang' });
  const hosting = { folders: [skillFolder('writer', 'prompt')], overrides: { auth: 'open' }, env: model.env };
  const { agent } = await startHost(hosting);
  const { ready, api } = await startHost();
  const { id } = await api.remote.add.mutate({ url: agent.url });
  const page = await openPanel(context, `${ready.panel}#/remote/${id}`);
  await sendMessage(page, 'write on');
  await expect.poll(() => bulkyDrafts(page)).toContain(1);
  await page.reload();
  await expectText(page, /write on[^]*Working/);
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expectText(page, /write on[^]*Canceled/);
});

test('a skill that has no model says so before anything is sent, and leads to the remedy', async (context) => {
  const { ready, agent } = await startHost({ folders: [skillFolder('writer', 'prompt')] });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}`);
  await page.getByRole('note').getByRole('link', { name: 'Set up a model' }).click();
  await expectText(page, 'Models are turned off');
});
