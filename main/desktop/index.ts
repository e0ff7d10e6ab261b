import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import { dataFolder } from '../host/home.ts';
import { repairPath } from '../processes/environment.ts';
import { HIDDEN_SWITCH, HOME_SWITCH } from './login-item.ts';
import { Shell } from './shell.ts';

async function run(home: string): Promise<void> {
  // A terminal has already given its full PATH.
  const pathReady = process.env.TERM ? undefined : repairPath();
  await app.whenReady();
  // Windows shows notifications only for an app with an id: the installer's, or else its program's path.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? 'app.skep' : process.execPath);
  const shell = new Shell(home);
  const show = (): void => shell.window.show();
  app.on('second-instance', show).on('activate', show);
  // With a listener here, Electron stays in the tray when the window closes.
  app.on('window-all-closed', () => undefined);
  app.once('will-quit', (event) => {
    event.preventDefault();
    void shell.stop().finally(() => app.exit());
  });
  if (!app.commandLine.hasSwitch(HIDDEN_SWITCH)) show();
  await pathReady;
  shell.start();
}

const home = app.commandLine.getSwitchValue(HOME_SWITCH) || dataFolder();
// Electron would create the data folder for anyone to read.
mkdirSync(home, { recursive: true, mode: 0o700 });
// The single-instance lock lives here, so there is one shell for each data folder.
app.setPath('userData', join(home, 'desktop'));
if (app.requestSingleInstanceLock()) void run(home);
else app.quit();
