import type { MenuItemConstructorOptions as Item } from 'electron';
import type { PanelCommand } from '../../preload/bridge.ts';
import type { TrayAgent } from './agent-watch.ts';
import type { Words } from './words.ts';

const SEPARATOR: Item = { type: 'separator' };

export interface MenuActions {
  show: (command?: PanelCommand) => void;
  /** Absent when the data is on another machine. */
  showDataFolder?: () => void;
  change: (agentId: string, action: 'start' | 'stop') => void;
}

export function applicationMenu(words: Words, { show, showDataFolder }: MenuActions): Item[] {
  const isMac = process.platform === 'darwin';
  const file: Item[] = [
    {
      id: 'add-folder',
      label: words.addFolder,
      accelerator: 'CmdOrCtrl+O',
      click: () => show({ type: 'add-folder' }),
    },
    ...(showDataFolder ? [{ label: words.dataFolder, click: showDataFolder }] : []),
    {
      id: 'settings',
      label: words.settings,
      accelerator: 'CmdOrCtrl+,',
      click: () => show({ type: 'settings' }),
    },
    SEPARATOR,
    { role: 'close' },
    ...(isMac ? [] : [{ role: 'quit', label: words.quit } as const]),
  ];
  const view: Item[] = [
    // The panel handles this key itself; the menu only shows it.
    {
      id: 'palette',
      label: words.palette,
      accelerator: 'CmdOrCtrl+K',
      registerAccelerator: false,
      click: () => show({ type: 'palette' }),
    },
    SEPARATOR,
    ...(['resetZoom', 'zoomIn', 'zoomOut', 'togglefullscreen'] as const).map((role) => ({ role })),
    SEPARATOR,
    { role: 'reload' },
    { role: 'toggleDevTools' },
  ];
  return [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    { label: words.file, submenu: file },
    { label: words.edit, role: 'editMenu' },
    { label: words.view, submenu: view },
    ...(isMac ? [{ role: 'windowMenu' } as const] : []),
  ];
}

/** `agents` is undefined while the host cannot be reached. */
export function trayMenu(words: Words, { show, change }: MenuActions, agents?: TrayAgent[]): Item[] {
  const itemOf = ({ id, name, state }: TrayAgent): Item => {
    const action = state === 'stopped' || state === 'failed' ? 'start' : 'stop';
    return {
      // One ampersand would mark a shortcut key.
      label: `${name.replaceAll('&', '&&')}: ${words.states[state]}`,
      submenu: [
        { label: words[action], enabled: state !== 'stopping', click: () => change(id, action) },
        { label: words.show, click: () => show({ type: 'show-agent', agentId: id }) },
      ],
    };
  };
  return [
    { label: words.open, click: () => show() },
    SEPARATOR,
    ...(agents?.length
      ? agents.map(itemOf)
      : [{ label: agents ? words.noAgents : words.connecting, enabled: false }]),
    SEPARATOR,
    { role: 'quit', label: words.quit },
  ];
}
