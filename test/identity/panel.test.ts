import { randomBytes } from 'node:crypto';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { identityFromSeed } from '../../main/identity/keys.ts';
import { ECHO_SKILL, TEST_ENV, startHost } from '../support/host.ts';
import { startKeyring, useSessionBus } from '../support/keyring.ts';
import { accessibilityFaults, downloaded, expectText, openPanel } from '../support/panel.ts';
import { sendMessage } from './send-message.ts';

const NO_PASSPHRASE = { SKEP_PASSPHRASE: undefined };

const press = (page: Page, name: string) =>
  page.getByRole('main').getByRole('button', { name, exact: true }).click();
const confirm = (page: Page, name: string) =>
  page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
const fill = (page: Page, label: string, text: string) =>
  page.getByRole('dialog').getByLabel(label, { exact: true }).fill(text);
const expectDialog = (page: Page, text: RegExp) =>
  expect.poll(() => page.getByRole('dialog').last().innerText()).toMatch(text);

async function choosePassphrase(page: Page, passphrase: string, action: string) {
  await fill(page, 'Passphrase', passphrase);
  await fill(page, 'The same again', passphrase);
  await confirm(page, action);
}

test('callers are admitted, limited and revoked', async (context) => {
  const { ready, agent, api } = await startHost({ folders: [ECHO_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/identity`);
  await expectText(page, 'Nobody else is admitted');

  await press(page, 'Add caller');
  await fill(page, 'Name', '<b>reports</b>');
  await fill(page, 'Public key', 'not a key');
  await confirm(page, 'Add');
  await expectDialog(page, /not an Ed25519 public key/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await fill(page, 'Public key', identityFromSeed('', randomBytes(32)).publicKey);
  await confirm(page, 'Add');
  await expectDialog(page, /skep_cs_/);
  await confirm(page, 'Done');
  await expectText(page, '<b>reports</b>');

  await press(page, 'Add caller');
  await page.getByRole('dialog').getByText('Bearer token').click();
  await fill(page, 'Name', 'inspector');
  await page.getByLabel('Limit to chosen agents').check();
  await page.getByRole('combobox', { name: 'Agents' }).click();
  await page.getByRole('option', { name: 'echo' }).click();
  await page.keyboard.press('Tab');
  await fill(page, 'Requests a minute', '600');
  await confirm(page, 'Add');
  const token = await page.getByText(/^skep_at_/).innerText();
  await confirm(page, 'Done');
  const call = async () =>
    (await sendMessage(agent.url!, () => ({ authorization: `Bearer ${token}` }))).status;
  expect(await call()).toBe(200);
  expect((await api.identity.callers.list.query())[1]).toMatchObject({
    agentIds: [agent.id],
    requestsPerMinute: 600,
  });
  expect(await accessibilityFaults(page)).toEqual([]);

  await press(page, 'Edit inspector');
  await page.getByLabel('Send and cancel').uncheck();
  await confirm(page, 'Save');
  await expect.poll(call).toBe(403);

  await press(page, 'Revoke inspector');
  await confirm(page, 'Revoke');
  await expect.poll(call).toBe(401);
});

test("a key is rotated, and an agent's identity is exported and imported elsewhere", async (context) => {
  const [here, there] = [
    await startHost({ folders: [ECHO_SKILL] }),
    await startHost({ folders: [ECHO_SKILL] }),
  ];
  const page = await openPanel(context, `${here.ready.panel}#/agents/${here.agent.id}/settings`);
  const oldKey = here.agent.identity.publicKey;
  await press(page, 'Rotate key');
  await confirm(page, 'Rotate key');
  await expectText(page, 'Earlier keys');
  const { did, publicKey } = here.agent.identity;
  expect(publicKey).not.toBe(oldKey);

  await press(page, 'Export…');
  const file = await downloaded(page, () => choosePassphrase(page, 'correct horse', 'Export'));

  await page.goto(`${there.ready.panel}#/agents/${there.agent.id}/settings`);
  await press(page, 'Import…');
  await page.getByRole('dialog').locator('input[type=file]').setInputFiles(file.path);
  await fill(page, 'Passphrase', 'correct horse');
  await confirm(page, 'Import');
  await expectText(page, did);
  await press(page, 'DID document');
  await expectDialog(page, new RegExp(`"publicKeyBase58": "${publicKey}"`));
});

test('a locked host asks for its passphrase, and then starts its agents', async (context) => {
  const first = await startHost({ folders: [ECHO_SKILL] });
  await first.host.identities.owner();
  await first.close();
  const { ready, agent } = await startHost({ home: first.home, env: NO_PASSPHRASE });
  const page = await openPanel(context, `${ready.panel}#/identity`);
  await confirm(page, 'Not now');
  await expectText(page, 'Locked');

  await press(page, 'Rotate key');
  await confirm(page, 'Rotate key');
  await fill(page, 'Passphrase', 'wrong');
  await confirm(page, 'Unlock');
  await expectDialog(page, /does not open/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await fill(page, 'Passphrase', TEST_ENV.SKEP_PASSPHRASE);
  await confirm(page, 'Unlock');
  await expectText(page, 'Unlocked');
  await expect.poll(() => agent.state).toBe('running');
});

test('with no keychain a passphrase is chosen, and the keys move to a keychain later', async (context) => {
  const keyring = await startKeyring(context);
  useSessionBus();
  const { ready } = await startHost({ env: NO_PASSPHRASE });
  const page = await openPanel(context, `${ready.panel}#/identity`);
  await choosePassphrase(page, 'short', 'Set passphrase');
  await expectDialog(page, /too short/);
  await choosePassphrase(page, 'correct horse', 'Set passphrase');
  await expectText(page, /did:bindu:skep:owner:.*Protected by a passphrase/s);

  useSessionBus(keyring.env.DBUS_SESSION_BUS_ADDRESS);
  await press(page, 'Use the keychain…');
  await confirm(page, 'Save');
  await expectText(page, 'Protected by the system keychain');
  expect(keyring.secrets()).toHaveLength(1);
});
