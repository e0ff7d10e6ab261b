import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../main/base/listen.ts';
import { serveSkep, skep } from '../support/cli.ts';
import { ECHO_SKILL } from '../support/host.ts';
import { descendantsOf, survivors } from '../support/processes.ts';
import { desktopSession, hostOf, openShell } from './support.ts';

test('the window shows the panel, has few powers, and goes nowhere else', async (context) => {
  const session = await desktopSession(context);
  const { app, openedLinks, clickMenu } = await openShell(session);
  const page = await app.firstWindow();
  await page.getByRole('main').waitFor();
  expect(statSync(session.SKEP_HOME).mode & 0o777).toBe(0o700);
  expect(await page.evaluate('[typeof require, typeof process, typeof skep.pickFolders]')).toEqual([
    'undefined',
    'undefined',
    'function',
  ]);
  expect(await page.evaluate('Notification.requestPermission()')).toBe('denied');

  await clickMenu('settings');
  await expect.poll(() => page.url()).toContain('#/settings');

  const elsewhere = `${new URL(page.url()).origin.replace('127.0.0.1', 'localhost')}/`;
  await page.evaluate(`open('file:///'); open('${elsewhere}'); location.href = '${elsewhere}'`);
  await expect.poll(openedLinks).toEqual([elsewhere]);
  expect(await page.evaluate('location.hostname')).toBe('127.0.0.1');
  expect(app.windows()).toHaveLength(1);
});

test.runIf(process.platform === 'linux')('launch at login is set and cleared', async (context) => {
  const session = await desktopSession(context);
  const { app, clickMenu } = await openShell(session);
  const page = await app.firstWindow();
  await clickMenu('settings');
  const toggle = page.getByRole('switch');
  const entry = join(session.HOME, '.config', 'autostart', 'skep.desktop');
  await toggle.press('Space');
  await expect.poll(() => toggle.isChecked()).toBe(true);
  expect(readFileSync(entry, 'utf8')).toContain(`"--tray-only" "--skep-home=${session.SKEP_HOME}"`);
  await toggle.press('Space');
  await expect.poll(() => existsSync(entry)).toBe(false);
});

test('the tray starts and stops an agent, and a failure is notified', async (context) => {
  const session = await desktopSession(context);
  const { app, trayLabels, clickTray, notifications } = await openShell(session, '--tray-only');
  const api = await hostOf(session);
  await api.agents.add.mutate({
    name: 'bee',
    skills: [{ folder: ECHO_SKILL, linked: true }],
    settings: { port: 0 },
  });
  await expect.poll(trayLabels).toContain('bee: Stopped');
  await clickTray('bee: Stopped', 'Start');
  await expect.poll(trayLabels).toContain('bee: Running');
  const { settings } = await api.agents.get.query({ id: 'bee' });
  await clickTray('bee: Running', 'Stop');
  await expect.poll(trayLabels).toContain('bee: Stopped');
  expect([app.windows(), await notifications()]).toEqual([[], []]);

  const squatter = createServer();
  onTestFinished(() => void squatter.close());
  await listen(squatter, '127.0.0.1', settings.port!);
  await clickTray('bee: Stopped', 'Start');
  await expect
    .poll(notifications)
    .toEqual([expect.stringContaining(`bee: Failed Port ${settings.port} is in use`)]);
  await (await app.firstWindow()).getByRole('heading', { name: 'bee' }).waitFor();
});

test('closing the window leaves the host, and a second launch reopens it', async (context) => {
  const session = await desktopSession(context);
  const { app, hostProcess } = await openShell(session);
  const page = await app.firstWindow();
  await page.getByRole('main').waitFor();
  const host = hostProcess();
  await page.close();
  const reopened = app.waitForEvent('window');
  expect(await skep([], session)).toEqual({ code: 0, stdout: '', stderr: '' });
  await (await reopened).getByRole('main').waitFor();
  expect(hostProcess()).toEqual(host);
});

test('the window opens where it was left, unless no screen is there any more', async (context) => {
  const session = await desktopSession(context);
  async function moveAndQuit({ app, windowBounds }, bounds) {
    await app.evaluate(({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0].setBounds(to), bounds);
    await expect.poll(windowBounds).toEqual(bounds);
    await app.close();
    const next = await openShell(session);
    await next.app.firstWindow();
    return next;
  }
  const first = await openShell(session);
  await first.app.firstWindow();
  const left = { x: 120, y: 60, width: 1000, height: 640 };
  const second = await moveAndQuit(first, left);
  await expect.poll(second.windowBounds).toEqual(left);
  const third = await moveAndQuit(second, { ...left, x: 3000 });
  await expect.poll(third.windowBounds).toEqual({ x: 0, y: 0, width: 1280, height: 820 });
});

test.for(['quit', 'SIGKILL'])('%s leaves no process behind', async (how, context) => {
  const session = await desktopSession(context);
  const { app, shell, hostProcess } = await openShell(session);
  await hostOf(session);
  const pids = [shell.pid!, ...descendantsOf(shell.pid!).map(({ pid }) => pid)];
  expect(pids).toContain(hostProcess()!.pid);
  if (how === 'quit') await app.close();
  else shell.kill('SIGKILL');
  await expect.poll(() => survivors(pids)).toEqual([]);
});

test('it attaches to a running host, leaves it on quit, and takes over when it goes', async (context) => {
  const session = await desktopSession(context);
  const { panel, api, kill } = await serveSkep([], session);
  const first = await openShell(session);
  const page = await first.app.firstWindow();
  await page.getByRole('main').waitFor();
  expect([new URL(page.url()).origin, first.hostProcess()]).toEqual([new URL(panel).origin, undefined]);
  await first.app.close();
  expect(await api.agents.list.query()).toEqual([]);

  const second = await openShell(session);
  await (await second.app.firstWindow()).getByRole('main').waitFor();
  await kill();
  await expect.poll(second.hostProcess).toBeDefined();
});

test('a host that cannot run is explained, and can be tried again', async (context) => {
  const session = await desktopSession(context);
  await (await serveSkep([ECHO_SKILL, '--port', '0'], session)).kill();
  const { app, dialogs } = await openShell({ ...session, SKEP_PASSPHRASE: 'not the same passphrase' });
  await expect.poll(dialogs).toEqual([expect.stringMatching(/passphrase/)]);
  await app.evaluate((_electron, right) => {
    process.env.SKEP_PASSPHRASE = right;
    seen.dialogs[0].answer(0);
  }, session.SKEP_PASSPHRASE);
  await (await app.firstWindow()).getByRole('main').waitFor();
});
