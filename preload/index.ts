import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { CommandSource, DesktopBridge, PanelCommand } from './bridge.ts';
import { COMMAND_CHANNEL, LOCAL_HOST_SWITCH, type ShellCalls } from './channels.ts';

function call<Name extends keyof ShellCalls>(name: Name): ShellCalls[Name] {
  return ((...values: unknown[]) => ipcRenderer.invoke(name, ...values)) as ShellCalls[Name];
}

// A command that opens the window arrives before the panel has begun to listen.
const early: PanelCommand[] = [];
const listeners = new Set<(command: PanelCommand) => void>();
ipcRenderer.on(COMMAND_CHANNEL, (_event, command: PanelCommand) => {
  if (listeners.size === 0) early.push(command);
  for (const listener of listeners) listener(command);
});

const bridge: DesktopBridge<File> = {
  pathOf: (file) => webUtils.getPathForFile(file) || undefined,
  pickFolders: call('pickFolders'),
  reveal: call('reveal'),
  launchesAtLogin: call('launchesAtLogin'),
  setLaunchAtLogin: call('setLaunchAtLogin'),
};

const commands: CommandSource = {
  subscribe(listener) {
    listeners.add(listener);
    for (const command of early.splice(0)) listener(command);
    return () => void listeners.delete(listener);
  },
};

contextBridge.exposeInMainWorld('skepCommands', commands);
if (process.argv.includes(LOCAL_HOST_SWITCH)) contextBridge.exposeInMainWorld('skep', bridge);
