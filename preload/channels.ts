import type { DesktopBridge } from './bridge.ts';

/** The bridge's calls that the shell answers, each on the channel of its name. */
export type ShellCalls = Omit<DesktopBridge, 'pathOf'>;

export const COMMAND_CHANNEL = 'command';

/** Among the page process's arguments when the host runs on this computer. */
export const LOCAL_HOST_SWITCH = '--skep-local-host';
