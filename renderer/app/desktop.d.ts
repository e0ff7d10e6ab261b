import type { CommandSource, DesktopBridge } from '../../preload/bridge.ts';

declare global {
  interface Window {
    skep?: DesktopBridge<File>;
    skepCommands?: CommandSource;
  }
}
