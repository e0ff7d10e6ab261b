import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { app } from 'electron';
import { packagePath } from '../base/package-path.ts';
import { autostartFile } from './autostart-file.ts';

export const HIDDEN_SWITCH = 'tray-only';
export const HOME_SWITCH = 'skep-home';

interface LoginItem {
  isSet(): boolean;
  set(enabled: boolean): Promise<void> | void;
}

/** Electron's own login items pass arguments only on Windows, and do not exist on Linux. */
export function loginItem(home: string): LoginItem {
  const args = [...(app.isPackaged ? [] : [packagePath()]), `--${HIDDEN_SWITCH}`, `--${HOME_SWITCH}=${home}`];
  if (process.platform === 'win32') {
    const quoted = { args: args.map((word) => `"${word}"`) };
    return {
      isSet: () => app.getLoginItemSettings(quoted).openAtLogin,
      set: (openAtLogin) => app.setLoginItemSettings({ ...quoted, openAtLogin }),
    };
  }
  // An AppImage runs from a folder that is gone once it exits.
  const program = process.env.APPIMAGE ?? process.execPath;
  const { path, text } = autostartFile(process.platform, [program, ...args]);
  return {
    isSet: () => existsSync(path),
    async set(enabled) {
      if (!enabled) return rm(path, { force: true });
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text);
    },
  };
}
