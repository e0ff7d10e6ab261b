import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron, type ElectronApplication } from 'playwright-core';
import { expect, onTestFinished, type TestContext } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { connectToHost } from '../../main/host/client.ts';
import { findRunningHost } from '../../main/host/discovery.ts';
import { minimalEnvironment } from '../../main/processes/environment.ts';
import { launch } from '../../main/processes/launch.ts';
import { TEST_ENV } from '../support/host.ts';
import { descendantsOf } from '../support/processes.ts';
import { findProgram, need } from '../support/programs.ts';
import { scratchFolder } from '../support/scratch.ts';

/** Reads the installed path by hand, as `require('electron')` would start a download. */
function findElectron() {
  const folder = packagePath('node_modules', 'electron');
  const pathFile = join(folder, 'path.txt');
  const installed = existsSync(pathFile) ? join(folder, 'dist', readFileSync(pathFile, 'utf8')) : undefined;
  return process.env.ELECTRON_EXEC_PATH ?? installed;
}

async function virtualDisplay(context: TestContext) {
  const display = Promise.withResolvers<string>();
  const xvfb = await launch({
    command: need(context, findProgram('Xvfb'), 'Install Xvfb.'),
    args: ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '1440x900x24'],
    onLine: (line, stream) => stream === 'stdout' && display.resolve(`:${line}`),
  });
  onTestFinished(async () => void (await xvfb.stop()));
  return {
    DISPLAY: await display.promise,
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    // Chromium's sandbox cannot start as root or in most containers.
    ELECTRON_DISABLE_SANDBOX: '1',
  };
}

/** The variables of a desktop session with its own home folder and data folder, and no node on PATH. */
export async function desktopSession(context: TestContext) {
  const electron = need(context, findElectron(), 'Run "npx install-electron", or set ELECTRON_EXEC_PATH.');
  const HOME = scratchFolder();
  return {
    ...minimalEnvironment(),
    ...TEST_ENV,
    ...(process.platform === 'linux' && (await virtualDisplay(context))),
    // Another Electron's own Node may be too old for the host.
    ...(process.env.ELECTRON_EXEC_PATH && { SKEP_NODE: process.execPath }),
    HOME,
    PATH: HOME,
    LANG: 'en_US.UTF-8',
    SKEP_HOME: join(HOME, 'skep data'),
    ELECTRON_EXEC_PATH: electron,
  };
}

export type Session = Awaited<ReturnType<typeof desktopSession>>;

export async function hostOf({ SKEP_HOME }: Session) {
  await expect.poll(() => findRunningHost(SKEP_HOME)).toBeDefined();
  return connectToHost((await findRunningHost(SKEP_HOME))!);
}

export async function openShell(env: Session, ...args: string[]) {
  const app = await _electron.launch({
    executablePath: env.ELECTRON_EXEC_PATH,
    args: [join(import.meta.dirname, 'observed-shell.cjs'), ...args],
    env,
  });
  const shell = app.process();
  onTestFinished(() => app.close().catch(() => {}));
  const hostProcess = () => descendantsOf(shell.pid!).find(({ command }) => command.includes('serve --json'));
  return { app, shell, hostProcess, ...nativeParts(app) };
}

function nativeParts(app: ElectronApplication) {
  return {
    trayLabels: () => app.evaluate(() => seen.tray?.items.map(({ label }) => label) ?? []),
    notifications: () => app.evaluate(() => seen.notifications),
    dialogs: () => app.evaluate(() => seen.dialogs.map(({ detail }) => detail)),
    openedLinks: () => app.evaluate(() => seen.links),
    clickTray: (...labels: string[]) =>
      app.evaluate((_electron, path) => {
        const find = (item, label) => item.submenu.items.find((inner) => inner.label === label);
        path.reduce(find, { submenu: seen.tray }).click();
      }, labels),
    fileMenuLabels: () =>
      app.evaluate(({ Menu }) =>
        Menu.getApplicationMenu()
          .getMenuItemById('settings')
          .menu.items.map(({ label }) => label),
      ),
    windowBounds: () => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.getBounds()),
    clickMenu: (id: string) =>
      app.evaluate(({ Menu }, id) => Menu.getApplicationMenu().getMenuItemById(id).click(), id),
    answerPickerWith: (folder: string) =>
      app.evaluate(({ dialog }, path) => {
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
      }, folder),
  };
}
