/** What a native menu, the tray or a notification asks the panel to do. */
export type PanelCommand =
  | { type: 'add-folder' }
  | { type: 'settings' }
  | { type: 'palette' }
  | { type: 'show-agent'; agentId: string };

/** `window.skep`: what the desktop shell has and a browser lacks. It is undefined in a browser. */
export interface DesktopBridge<DroppedFile = unknown> {
  /** Where a dropped file or folder lies. Without a path, import it by content. */
  pathOf(file: DroppedFile): string | undefined;
  /** The folders that the user picked; none after Cancel. */
  pickFolders(): Promise<string[]>;
  /** Shows a file or folder in the system's file manager. */
  reveal(path: string): Promise<void>;
  launchesAtLogin(): Promise<boolean>;
  setLaunchAtLogin(enabled: boolean): Promise<void>;
  /** Returns the function that ends the subscription. */
  onCommand(listener: (command: PanelCommand) => void): () => void;
}
