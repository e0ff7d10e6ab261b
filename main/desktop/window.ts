import { BrowserWindow, Menu, nativeTheme, session, shell, type WebContents } from 'electron';
import keepWindowState from 'electron-window-state';
import type { PanelCommand } from '../../preload/bridge.ts';
import { COMMAND_CHANNEL, LOCAL_HOST_SWITCH } from '../../preload/channels.ts';
import { packagePath } from '../base/package-path.ts';

const ALLOWED_PERMISSION = 'clipboard-sanitized-write';

/** The one window. It shows the host's panel and can go nowhere else. Closing it leaves the agents running. */
export class PanelWindow {
  readonly #hostIsLocal: boolean;
  #window?: BrowserWindow;
  #url?: string;
  #loaded?: Promise<boolean>;
  /** Asked for before the host was ready. It opens once there is a panel to show. */
  #waiting?: { command?: PanelCommand };

  /** A remote host's panel gets no `window.skep`: this computer's paths mean nothing to it. */
  constructor({ hostIsLocal }: { hostIsLocal: boolean }) {
    this.#hostIsLocal = hostIsLocal;
    const { defaultSession } = session;
    defaultSession.setPermissionRequestHandler((_page, asked, answer) =>
      answer(asked === ALLOWED_PERMISSION),
    );
    defaultSession.setPermissionCheckHandler((_page, asked) => asked === ALLOWED_PERMISSION);
    // Chromium would download its dictionaries from Google.
    defaultSession.setSpellCheckerLanguages([]);
  }

  /** A panel that is already at this address reconnects by itself, and keeps what was typed. */
  async pointAt(url: string): Promise<void> {
    if (url === this.#url && (await this.#loaded)) return;
    this.#url = url;
    this.#load();
    if (this.#waiting) this.show(this.#waiting.command);
  }

  isPanel(url: string): boolean {
    return this.#url !== undefined && url.startsWith(`${new URL(this.#url).origin}/`);
  }

  show(command?: PanelCommand): void {
    this.#waiting = this.#url ? undefined : { command };
    if (this.#waiting) return;
    const window = this.#window ?? this.#open();
    if (window.isMinimized()) window.restore();
    window.show();
    void this.#loaded?.then((loaded) => {
      if (command && loaded && !window.isDestroyed()) window.webContents.send(COMMAND_CHANNEL, command);
    });
  }

  #open(): BrowserWindow {
    const remembered = keepWindowState({ defaultWidth: 1280, defaultHeight: 820 });
    const { x, y, width, height } = remembered;
    const window = new BrowserWindow({
      title: 'Skep',
      icon: packagePath('resources', 'icon.png'),
      x,
      y,
      width,
      height,
      minWidth: 900,
      minHeight: 560,
      autoHideMenuBar: true,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#141312' : '#ffffff',
      webPreferences: {
        preload: packagePath('out', 'preload', 'index.cjs'),
        additionalArguments: this.#hostIsLocal ? [LOCAL_HOST_SWITCH] : [],
        sandbox: true,
        contextIsolation: true,
        spellcheck: false,
      },
    });
    remembered.manage(window);
    this.#window = window.once('closed', () => (this.#window = undefined));
    this.#confine(window.webContents);
    window.webContents.on('context-menu', (_event, clicked) => showEditMenu(clicked));
    window.webContents.on('render-process-gone', () => this.#window === window && this.#load());
    this.#load();
    return window;
  }

  #load(): void {
    if (!this.#url) return;
    this.#loaded = this.#window?.loadURL(this.#url).then(
      () => true,
      () => false,
    );
  }

  #confine(page: WebContents): void {
    page.on('will-navigate', (event, url) => this.isPanel(url) || event.preventDefault());
    page.setWindowOpenHandler(({ url }) => {
      if (/^https?:\/\//.test(url)) shell.openExternal(url).catch(console.error);
      return { action: 'deny' };
    });
  }
}

function showEditMenu({ isEditable, selectionText }: Electron.ContextMenuParams): void {
  const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const);
  if (isEditable || selectionText) Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup();
}
