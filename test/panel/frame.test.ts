import { expect, test } from 'vitest';
import { ECHO_SKILL, QUIZ_SKILL, startHost } from '../support/host.ts';
import { accessibilityFaults, downloaded, expectText, openPanel } from '../support/panel.ts';
import { scratchFolder } from '../support/scratch.ts';
import { CHAPTER } from '../support/story.ts';
import { finishedTask } from './tasks.ts';

test('the keyboard alone reaches screens, search and actions', async (context) => {
  const { ready, agent } = await startHost({ folders: [ECHO_SKILL] });
  const page = await openPanel(context, ready.panel);
  const { keyboard } = page;
  const focused = () => page.evaluate('document.activeElement.ariaLabel ?? document.activeElement.tagName');
  async function command(words) {
    await keyboard.press('ControlOrMeta+k');
    await expect.poll(focused).toBe('Search agents, screens and actions');
    expect(await accessibilityFaults(page)).toEqual([]);
    await keyboard.type(words);
    await keyboard.press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
  }
  await expectText(page, '1 of 1 running');

  await keyboard.press('Tab');
  await keyboard.press('Enter');
  expect(await focused()).toBe('MAIN');
  await command('stop echo');
  await expect.poll(() => agent.state).toBe('stopped');
  await keyboard.press('Alt+3');
  await expectText(page, 'Stopped.');
  await keyboard.press('Shift+?');
  await page.getByRole('dialog', { name: 'Keyboard shortcuts' }).waitFor();
  await keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await command('简体');
  await keyboard.press('/');
  await expect.poll(focused).toBe('搜索日志');
  await page.reload();
  await page.getByRole('heading', { name: '日志' }).waitFor();
  expect(await page.getAttribute('html', 'lang')).toBe('zh-CN');
});

test('the keyboard alone takes a newcomer to an answered question, and through a dialog', async (context) => {
  const { ready, host } = await startHost();
  host.agents.overrideAll({ port: 0 });
  const page = await openPanel(context, ready.panel);
  const { keyboard } = page;
  const hasFocus = (target) => target.evaluate((element) => element === document.activeElement);
  async function tabTo(role, name) {
    const target = page.getByRole(role, { name, exact: true });
    for (let presses = 0; !(await hasFocus(target)); presses += 1) {
      expect(presses, `Tab never reaches ${name}`).toBeLessThan(60);
      await keyboard.press('Tab');
    }
    return target;
  }
  await tabTo('button', 'Try the quiz agent');
  await keyboard.press('Enter');
  await expectText(page, 'Running');
  await tabTo('textbox', 'Message');
  await keyboard.insertText(CHAPTER);
  await keyboard.press('Enter');
  await expectText(page, 'Signature verified');
  await tabTo('group', 'Quiz');
  await keyboard.press('a');
  await keyboard.press('Enter');
  await expectText(page, 'Question 2 of 10');

  await tabTo('tab', 'Try');
  await keyboard.press('ArrowRight');
  await tabTo('listbox', 'Tasks');
  await keyboard.press('ArrowDown');
  await page.getByRole('region', { name: 'Task' }).waitFor();

  await keyboard.press('Alt+8');
  const opener = await tabTo('button', 'Add caller');
  await keyboard.press('Enter');
  await expect.poll(() => hasFocus(page.getByRole('dialog').getByLabel('Name'))).toBe(true);
  await keyboard.press('Escape');
  await expect.poll(() => hasFocus(opener)).toBe(true);
});

test.for([
  ['light', 'en-US'],
  ['dark', 'zh-CN'],
])(
  'every screen is accessible, translated and fits 1024 pixels: %s, %s',
  { timeout: 180_000 },
  async ([colorScheme, locale], context) => {
    const { ready, agent, api } = await startHost({ folders: [ECHO_SKILL, QUIZ_SKILL] });
    await finishedTask(agent, 'hello');
    await api.agents.update.mutate({ id: 'quiz-generation', settings: { port: agent.port } }).catch(() => {});
    const path = scratchFolder({
      'package.json': '{ "scripts": { "start": "node ." }, "dependencies": { "skep": "*" } }',
    });
    await api.agents.addPath.mutate({ path, allowCode: true });
    const page = await openPanel(context, ready.panel, {
      colorScheme,
      locale,
      viewport: { width: 1024, height: 700 },
    });
    const main = page.getByRole('main');
    async function check() {
      await expect.poll(() => main.locator('.mantine-Loader-root').count()).toBe(0);
      expect.soft(await accessibilityFaults(page), page.url()).toEqual([]);
      expect.soft(await main.innerText(), page.url()).not.toMatch(/^[a-z]+([.:][a-zA-Z]+)+$/m);
      expect
        .soft(await main.evaluate((element) => element.scrollWidth - element.clientWidth), page.url())
        .toBe(0);
    }
    await page.getByRole('navigation').getByText('echo').waitFor();
    const seenTabs = new Set();
    for (const link of await page.getByRole('navigation').getByRole('link').all()) {
      await link.click();
      await main.getByRole('heading', { level: 1 }).waitFor();
      await check();
      for (const tab of (await main.getByRole('tablist').first().getByRole('tab').all()).slice(1)) {
        const name = `${page.url().includes('#/agents/')} ${await tab.innerText()}`;
        if (seenTabs.has(name)) continue;
        seenTabs.add(name);
        await tab.click();
        await check();
      }
    }
  },
);

test('the data settings back up, stage a restore, set retention and save diagnostics', async (context) => {
  const { ready, api } = await startHost({ folders: [ECHO_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/settings/data`);
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  for (const name of ['Back up…', 'Back up now', 'Restore', 'Restore at next start']) await press(name);
  await expectText(page, 'Quit Skep and open it again');
  await page.getByRole('main').getByRole('button', { name: 'Cancel' }).click();
  await expect.poll(() => api.data.backups.query()).not.toHaveProperty('staged');

  await page.getByRole('combobox', { name: 'Keep finished tasks' }).click();
  await page.getByRole('option', { name: '30 days' }).click();
  expect(await api.data.retention.query()).toBeNull();
  await press('Delete older tasks');
  await expect.poll(() => api.data.retention.query()).toBe(30);

  const { text } = await downloaded(page, () => press('Save diagnostics'));
  expect(JSON.parse(text).agents).toHaveLength(1);
});
