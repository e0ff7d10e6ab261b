import { BrowserWindow, dialog, ipcMain, shell } from 'electron';
import type { ShellCalls } from '../../preload/channels.ts';
import { loginItem } from './login-item.ts';
import type { PanelWindow } from './window.ts';

/** What arrives from a page is unknown until it is checked. */
type Answers = {
  [Name in keyof ShellCalls]: (
    value: unknown,
  ) => Awaited<ReturnType<ShellCalls[Name]>> | ReturnType<ShellCalls[Name]>;
};

/** Answers `window.skep`, for the panel's page alone. */
export function serveBridge(window: PanelWindow, home: string): void {
  const answers: Answers = {
    async pickFolders() {
      const options: Electron.OpenDialogOptions = { properties: ['openDirectory', 'multiSelections'] };
      const [parent] = BrowserWindow.getAllWindows();
      return parent ? (await dialog.showOpenDialog(parent, options)).filePaths : [];
    },
    reveal: (path) => shell.showItemInFolder(String(path)),
    launchesAtLogin: () => loginItem(home).isSet(),
    setLaunchAtLogin: (enabled) => loginItem(home).set(enabled === true),
  };
  for (const [name, answer] of Object.entries(answers)) {
    ipcMain.handle(name, ({ senderFrame }, value: unknown) => {
      if (!window.isPanel(senderFrame?.url ?? '')) throw new Error('Only the panel may call the shell.');
      return answer(value);
    });
  }
}
