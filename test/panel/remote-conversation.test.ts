import type { Page } from 'playwright-core';
import { expect, test, type TestContext } from 'vitest';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import { bulkyDrafts, expectText, openPanel } from '../support/panel.ts';
import { sendMessage } from '../support/story.ts';

async function openRemoteEcho(context: TestContext) {
  const { agent } = await startHost({ folders: [ECHO_SKILL], overrides: { auth: 'open' } });
  const { ready, api } = await startHost();
  const { id } = await api.remote.add.mutate({ url: agent.url });
  return openPanel(context, `${ready.panel}#/remote/${id}`);
}

async function say(page: Page, text: string) {
  await sendMessage(page, text);
  await expectText(page, new RegExp(`${text}[^]*${text}[^]*Signature verified`));
}

const thread = (page: Page) => page.getByRole('region', { name: 'Conversation' }).innerText();

test('two tabs add to one conversation, and each sees the whole of it', async (context) => {
  const page = await openRemoteEcho(context);
  await say(page, 'first');
  const [other] = await Promise.all([page.waitForEvent('popup'), page.evaluate('void open(location.href)')]);
  await expectText(other, 'first');
  await say(other, 'second');
  await say(page, 'third');
  await expectText(other, /first[^]*second[^]*third/);
  await page.reload();
  await expectText(page, /first[^]*second[^]*third/);

  await other.getByRole('button', { name: 'New conversation' }).click();
  await expectText(page, 'Try echo');
});

test('the browser keeps the newest 30 turns, and says that there were more', async (context) => {
  const page = await openRemoteEcho(context);
  for (let turn = 1; turn <= 31; turn += 1) await say(page, `turn ${turn}!`);
  await expect.poll(() => bulkyDrafts(page)).toContain(30);
  await page.reload();
  await expect.poll(() => thread(page)).toMatch(/^Earlier messages are no longer kept.*\s+turn 2!/);
});

test('large attachments push older turns out sooner', async (context) => {
  const page = await openRemoteEcho(context);
  // Echoed, and in base64, each takes 16 million characters.
  const buffer = Buffer.alloc(6_000_000);
  for (const name of ['older', 'newer']) {
    await page.locator('input[type=file]').setInputFiles({ name: `${name}.bin`, mimeType: '', buffer });
    await page.getByRole('button', { name: `Remove ${name}.bin` }).waitFor();
    await say(page, `see the ${name} file`);
  }
  await page.reload();
  await expect.poll(() => thread(page)).toMatch(/^Earlier messages are no longer kept.*\s+see the newer/);
});
