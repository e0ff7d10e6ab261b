import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ECHO_SKILL, skillFolder, skillText, startHost, TEST_ENV } from '../support/host.ts';
import { accessibilityFaults, expectText, openPanel } from '../support/panel.ts';

test('a skill that was broken in another editor is flagged in the list until it is mended', async (context) => {
  const folder = skillFolder('alpha');
  const { ready } = await startHost({ folders: [folder] });
  const page = await openPanel(context, ready.panel, { colorScheme: 'dark' });
  await expectText(page, '1 of 1 running');
  writeFileSync(join(folder, 'SKILL.md'), '---\nname: [alpha\n---\n');
  await expectText(page, 'The skill alpha has an error');
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('link', { name: 'Edit skill' }).click();
  await expectText(page, 'The YAML cannot be read');

  await page.getByRole('tab', { name: 'Try' }).click();
  await expectText(page, 'The skill alpha has an error');
  writeFileSync(join(folder, 'SKILL.md'), skillText('alpha'));
  await page.getByRole('note').waitFor({ state: 'hidden' });
});

test.for([
  ['agents', '1 of 1 running'],
  ['payments', 'No wallet yet'],
])('locked keys are unlocked where they are missed: %s', async ([screen, unlocked], context) => {
  const first = await startHost({ folders: [ECHO_SKILL] });
  await first.close();
  const { ready } = await startHost({ home: first.home, env: { SKEP_PASSPHRASE: undefined } });
  const page = await openPanel(context, `${ready.panel}#/${screen}`);
  await page.getByRole('button', { name: 'Not now' }).click();
  await page.getByRole('button', { name: 'Unlock keys' }).click();
  await page.getByLabel('Passphrase', { exact: true }).fill(TEST_ENV.SKEP_PASSPHRASE);
  await page.keyboard.press('Enter');
  await expectText(page, unlocked);
});

test('a host that is away is reported once, over what was last known', async (context) => {
  const { ready, close } = await startHost({ folders: [ECHO_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/identity`);
  const go = (name: string) => page.getByRole('navigation').getByRole('link', { name }).click();
  await expectText(page, /Public key[^]*Nobody else is admitted[^]*Unlocked[^]*Set up Hydra/);
  await close();
  await go('Tasks');
  await expectText(page, "Skep's host is not answering");
  await Promise.all([page.waitForEvent('requestfailed'), go('Identity')]);
  await expectText(page, 'Public key');
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await page.getByRole('alert').allInnerTexts()).toEqual([expect.stringMatching(/^Reconnecting/)]);
});

test('a mistyped wallet key is explained beside its field', async (context) => {
  const { ready } = await startHost();
  const page = await openPanel(context, `${ready.panel}#/payments`);
  await page.getByLabel('Private key').fill('not a key');
  await page.getByRole('button', { name: 'Import wallet' }).click();
  await expectText(page, 'A private key is 64 hexadecimal digits.');
});
