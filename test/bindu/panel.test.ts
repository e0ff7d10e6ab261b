import { expect, test } from 'vitest';
import { serveSkep } from '../support/cli.ts';
import { QUIZ_SKILL } from '../support/host.ts';
import { accessibilityFaults, expectText, openPanel } from '../support/panel.ts';
import { askForQuiz, openTab } from '../support/story.ts';
import { coresUnder, needBindu } from './support.ts';

const SWITCH = { name: "Run on Bindu's Python core" };

async function openAgentSettings(context: Parameters<typeof needBindu>[0], env: Record<string, string>) {
  const host = await serveSkep([QUIZ_SKILL, '--port', '0'], env);
  const [{ id }] = await host.api.agents.list.query();
  const page = await openPanel(context, `${host.panel}#/agents/${id}`);
  await openTab(page, 'Settings');
  return { ...host, id, page };
}

test('one switch moves an agent to the Python core, where the signed quiz works', async (context) => {
  const { page, child, api, id } = await openAgentSettings(context, { SKEP_BINDU: needBindu(context) });
  await expect.poll(() => page.getByRole('switch', SWITCH).isEnabled()).toBe(true);
  await page.getByRole('switch', SWITCH).press('Space');
  await expect.poll(() => coresUnder(child.pid!)).toHaveLength(1);
  await expect.poll(() => api.agents.get.query({ id })).toMatchObject({ state: 'running' });
  await openTab(page, 'Try');
  await askForQuiz(page);
});

test('without Python, the switch is off and says what to do', async (context) => {
  const { page } = await openAgentSettings(context, { PATH: '/nowhere', HOME: '/nowhere' });
  await expectText(page, 'Install Python 3.12 to 3.14');
  expect(await page.getByRole('switch', SWITCH).isDisabled()).toBe(true);
  await page.getByRole('link', { name: 'What changes on the Python core' }).click();
  await expectText(page, 'one task at a time');
  expect(await accessibilityFaults(page)).toEqual([]);
});
