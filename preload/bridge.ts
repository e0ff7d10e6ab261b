/** What a native menu, the tray or a notification asks the panel to do. */
export type PanelCommand =
  | { type: 'add-folder' }
  | { type: 'settings' }
  | { type: 'palette' }
  | { type: 'show-agent'; agentId: string };

/** `window.skepCommands`. It is undefined in a browser. */
export interface CommandSource {
  /** Returns the function that ends the subscription. */
  subscribe(listener: (command: PanelCommand) => void): () => void;
}

/** `window.skep`: this computer's files and login. It is undefined in a browser, and for a remote host. */
export interface DesktopBridge<DroppedFile = unknown> {
  /** Where a dropped file or folder lies. Without a path, import it by content. */
  pathOf(file: DroppedFile): string | undefined;
  /** The folders that the user picked; none after Cancel. */
  pickFolders(): Promise<string[]>;
  /** Shows a file or folder in the system's file manager. */
  reveal(path: string): Promise<void>;
  launchesAtLogin(): Promise<boolean>;
  setLaunchAtLogin(enabled: boolean): Promise<void>;
}
