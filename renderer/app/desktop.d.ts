import type { DesktopBridge } from '../../preload/bridge.ts';

declare global {
  interface Window {
    /** Absent in a browser. */
    skep?: DesktopBridge<File>;
  }
}
