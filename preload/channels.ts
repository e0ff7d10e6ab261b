import type { DesktopBridge } from './bridge.ts';

/** The bridge's calls that the shell answers, each on the channel of its name. */
export type ShellCalls = Omit<DesktopBridge, 'pathOf' | 'onCommand'>;

export const COMMAND_CHANNEL = 'command';
