// The steps of the main job, over any page that shows the panel: a browser's or the desktop window's.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { QUIZ_SKILL } from './host.ts';

export const CHAPTER = readFileSync(join(QUIZ_SKILL, 'sample.md'), 'utf8');

/** Drops files or folders on the window, as the file manager would. */
export async function dropOnWindow(page: Page, ...files: string[]) {
  await page.getByRole('main').waitFor();
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await session.send('Input.dispatchDragEvent', {
      type,
      x: 600,
      y: 300,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

/** On an agent's page. */
export async function pressStart(page: Page) {
  await page.getByRole('button', { name: /^Start / }).click();
  await page.getByRole('status').getByText('Running').waitFor();
}

export async function pressStop(page: Page) {
  await page.getByRole('button', { name: /^Stop / }).click();
  await page.getByRole('status').getByText('Stopped').waitFor();
}

/** On a Try tab. */
export async function sendMessage(page: Page, text: string) {
  await page.getByRole('textbox', { name: 'Message' }).fill(text);
  await page.getByRole('button', { name: 'Send', exact: true }).click();
}

/** Sends a chapter to a running quiz agent, and waits for ten questions under a good signature. */
export async function askForQuiz(page: Page) {
  await sendMessage(page, CHAPTER);
  await page.getByText('Signature verified').waitFor();
  await page.getByText('Question 1 of 10').waitFor();
}

export function openTab(page: Page, name: string) {
  return page.getByRole('tab', { name, exact: true }).click();
}
