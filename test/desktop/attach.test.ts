import { expect, test } from 'vitest';
import { remoteAddress } from '../../main/host/discovery.ts';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import { desktopSession, openShell } from './support.ts';

test("the app shows another host's panel, starts none, and lends it only its menus", async (context) => {
  const { ready } = await startHost({ folders: [ECHO_SKILL] });
  const session = { ...(await desktopSession(context)), SKEP_ATTACH: ready.panel };
  const { app, hostProcess, trayLabels, clickMenu, fileMenuLabels } = await openShell(session);
  const page = await app.firstWindow();
  await page.getByText(ready.agents[0]!.name).first().waitFor();
  await expect.poll(async () => (await trayLabels()).join()).toContain(ready.agents[0]!.name);
  expect([await page.evaluate('typeof skep'), hostProcess()]).toEqual(['undefined', undefined]);

  expect(await fileMenuLabels()).not.toContain('Show Data Folder');
  await clickMenu('settings');
  await page.getByRole('heading', { name: 'Settings' }).waitFor();
  await clickMenu('add-folder');
  await page.getByRole('dialog').getByText('Drop a skill folder here').waitFor();
  await clickMenu('palette');
  await page.getByPlaceholder('Search agents, screens and actions').waitFor();
});

test('a wrong token is named', async (context) => {
  const { address } = await startHost();
  const session = { ...(await desktopSession(context)), SKEP_ATTACH: `${address.url}/?token=wrong` };
  const { dialogs } = await openShell(session);
  await expect.poll(dialogs).toEqual([expect.stringContaining('with that token')]);
});

test('the token travels only over TLS or to this computer', () => {
  expect(remoteAddress('https://skep.example/?token=t')).toEqual({ url: 'https://skep.example', token: 't' });
  expect(remoteAddress('http://localhost:3700/?token=t').url).toBe('http://localhost:3700');
  for (const text of ['http://skep.example/?token=t', 'https://skep.example/', 'file:///?token=t', 'skep'])
    expect(() => remoteAddress(text)).toThrow('SKEP_ATTACH');
});
