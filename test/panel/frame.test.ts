import { expect, test } from 'vitest';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import { accessibilityFaults, downloaded, expectText, openPanel } from '../support/panel.ts';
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

test.for([
  ['light', 'en-US'],
  ['dark', 'zh-CN'],
])(
  'every screen is accessible, translated and fits 1024 pixels: %s, %s',
  { timeout: 180_000 },
  async ([colorScheme, locale], context) => {
    const { ready, agent } = await startHost({ folders: [ECHO_SKILL] });
    await finishedTask(agent, 'hello');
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
    for (const link of await page.getByRole('navigation').getByRole('link').all()) {
      await link.click();
      await main.getByRole('heading', { level: 1 }).waitFor();
      await check();
      for (const tab of (await main.getByRole('tablist').first().getByRole('tab').all()).slice(1)) {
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
