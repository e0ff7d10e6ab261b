import { expect, test } from 'vitest';
import { QUIZ_SKILL } from '../support/host.ts';
import { expectText } from '../support/panel.ts';
import { askForQuiz, dropOnWindow, openTab, pressStart, pressStop } from '../support/story.ts';
import { desktopSession, hostOf, openShell } from './support.ts';

test('a skill folder becomes a signed quiz, and outlives a host crash and a quit', async (context) => {
  const session = await desktopSession(context);
  const first = await openShell(session);
  const page = await first.app.firstWindow();
  await expectText(page, 'Turn a skill into an agent');

  // An Electron from before webUtils cannot tell a dropped folder's path, so there the menu's picker is used.
  if (await first.app.evaluate(() => parseInt(process.versions.electron) >= 29)) {
    await dropOnWindow(page, QUIZ_SKILL);
  } else {
    await first.answerPickerWith(QUIZ_SKILL);
    await first.clickMenu('add-folder');
  }
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^(Add|Create)/ })
    .click();
  await page.getByRole('tab', { name: 'Try' }).waitFor();
  const api = await hostOf(session);
  const [{ id, name, did }] = await api.agents.list.query();
  await api.agents.update.mutate({ id, settings: { port: 0 } });
  await pressStart(page);
  await expect.poll(first.trayLabels).toContain(`${name}: Running`);
  await askForQuiz(page);

  const draft = page.getByRole('textbox', { name: 'Message' });
  await draft.fill('typed, not sent');
  await page.evaluate('window.neverReloaded = true');
  const crashed = first.hostProcess()!.pid;
  process.kill(crashed, 'SIGKILL');
  await expect.poll(() => first.hostProcess()?.pid ?? crashed).not.toBe(crashed);
  await expect.poll(() => api.agents.get.query({ id })).toMatchObject({ state: 'running' });
  const { url } = await api.agents.get.query({ id });
  await pressStop(page);
  await expect(fetch(`${url}/health`)).rejects.toThrow();
  expect([await draft.inputValue(), await page.evaluate('neverReloaded')]).toEqual(['typed, not sent', true]);

  await first.app.close();
  const again = await (await openShell(session)).app.firstWindow();
  await again.getByRole('link', { name }).first().click();
  await openTab(again, 'Settings');
  await expectText(again, did);
  await openTab(again, 'Tasks');
  await again.getByRole('option', { name: /Completed/ }).click();
  await expectText(again, 'Signature verified');
}, 120_000);
