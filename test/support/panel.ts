import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { expect, onTestFinished, type TestContext } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { findProgram, need } from './programs.ts';

export const findChromium = () =>
  process.env.CHROMIUM_PATH ?? findProgram('chromium', 'chromium-browser', 'google-chrome');

/**
 * Opens a host's panel (`ready.panel`, then perhaps `#/route`) in Chromium, until the test ends.
 * The test fails if the page throws or breaks its content security policy.
 */
export async function openPanel(
  context: Pick<TestContext, 'skip'>,
  url: string,
  options: BrowserContextOptions = {},
) {
  const executablePath = need(context, findChromium(), 'Install Chromium, or name it in CHROMIUM_PATH.');
  if (!existsSync(packagePath('out', 'renderer'))) throw new Error('Build the panel first: npm run build');
  const browser = await chromium.launch({ executablePath });
  const faults: string[] = [];
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    locale: 'en-US',
    reducedMotion: 'reduce',
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
  page.on(
    'console',
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  );
  await page.goto(url);
  return page;
}

/** Waits until the main area shows `text`. */
export function expectText(page: Page, text: string | RegExp) {
  return expect.poll(() => page.getByRole('main').innerText()).toMatch(text);
}

/** What axe finds serious or critical on the page as it stands. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html.slice(0, 160)} ${node.failureSummary}`),
    );
}

/** The name and text of the file that `action` makes the page save. */
export async function downloaded(page: Page, action: () => Promise<unknown>) {
  const [download] = await Promise.all([page.waitForEvent('download'), action()]);
  return {
    name: download.suggestedFilename(),
    path: await download.path(),
    text: readFileSync(await download.path(), 'utf8'),
  };
}

/** How many items each of the page's bulky drafts holds, once the browser has stored them. */
export function bulkyDrafts(page: Page) {
  return page.evaluate<number[]>(`new Promise((resolve) => {
    indexedDB.open('keyval-store').onsuccess = ({ target }) =>
      (target.result.transaction('keyval').objectStore('keyval').getAll().onsuccess = (read) =>
        resolve(read.target.result.map((items) => items.length)));
  })`);
}
