import { app, dialog, Menu, Notification, shell, Tray } from 'electron';
import { messageOf } from '../base/errors.ts';
import { packagePath } from '../base/package-path.ts';
import { connectToHost, type HostClient, panelUrl } from '../host/client.ts';
import { supervise } from '../processes/supervisor.ts';
import { type TrayAgent, watchAgents } from './agent-watch.ts';
import { serveBridge } from './bridge.ts';
import { linkToHost, linkToRemoteHost } from './host-link.ts';
import { applicationMenu, type MenuActions, trayMenu } from './menus.ts';
import { PanelWindow } from './window.ts';
import { wordsFor } from './words.ts';

/** The window, menus and tray, around a host that it keeps alive. Create it once the app is ready. */
export class Shell {
  /** The panel of a host on another machine, to show in place of this folder's. */
  readonly #remote = process.env.SKEP_ATTACH;
  readonly window = new PanelWindow({ hostIsLocal: !this.#remote });
  readonly #home: string;
  readonly #words = wordsFor(app.getLocale());
  readonly #tray = new Tray(packagePath('resources', 'tray.png'));
  readonly #quitting = new AbortController();
  /** The latest for each agent. One that is not held is collected, and its click is lost. */
  readonly #notifications = new Map<string, Notification>();
  #api?: HostClient;
  #supervising?: Promise<{ stop(): Promise<void> } | void>;

  readonly #actions: MenuActions = {
    show: (command) => this.window.show(command),
    showDataFolder: this.#remote ? undefined : () => void shell.openPath(this.#home),
    change: (agentId, action) => {
      // The agent's page says what went wrong and offers the remedy.
      this.#api?.agents[action]
        .mutate({ id: agentId })
        .catch(() => this.window.show({ type: 'show-agent', agentId }));
    },
  };

  constructor(home: string) {
    this.#home = home;
    if (!this.#remote) serveBridge(this.window, home);
    Menu.setApplicationMenu(Menu.buildFromTemplate(applicationMenu(this.#words, this.#actions)));
    this.#tray.setToolTip('Skep');
    // On macOS a click opens the menu, and nothing else should happen.
    if (process.platform !== 'darwin') this.#tray.on('click', () => this.window.show());
    this.#showAgents(undefined, []);
  }

  start(): void {
    this.#superviseHost();
    void watchAgents(
      () => this.#api,
      (agents, down) => this.#showAgents(agents, down),
      this.#quitting.signal,
    );
  }

  /** Resolves once a host that this shell started has gone. */
  async stop(): Promise<void> {
    this.#quitting.abort();
    await (await this.#supervising)?.stop();
  }

  #superviseHost(): void {
    this.#supervising = supervise({
      signal: this.#quitting.signal,
      start: async (signal) => {
        const link = await (this.#remote ? linkToRemoteHost(this.#remote) : linkToHost(this.#home, signal));
        this.#api = connectToHost(link.address);
        void this.window.pointAt(panelUrl(link.address));
        return link;
      },
      onState: (state) => {
        // Its port may pass to another program, which must not be sent the token.
        if (state.status !== 'running') this.#api = undefined;
        if (state.status === 'crashed') void this.#offerRetry(state.reason);
      },
    }).catch((error) => void this.#offerRetry(messageOf(error)));
  }

  async #offerRetry(detail: string): Promise<void> {
    if (this.#quitting.signal.aborted) return;
    const { hostFailed: message, tryAgain, quit } = this.#words;
    const { response } = await dialog.showMessageBox({
      type: 'error',
      message,
      detail,
      buttons: [tryAgain, quit],
      cancelId: 1,
    });
    if (response === 0) this.#superviseHost();
    else app.quit();
  }

  #showAgents(agents: TrayAgent[] | undefined, down: TrayAgent[]): void {
    if (this.#quitting.signal.aborted) return;
    this.#tray.setContextMenu(Menu.buildFromTemplate(trayMenu(this.#words, this.#actions, agents)));
    for (const agent of down) this.#notify(agent);
  }

  #notify({ id, name, state, reason }: TrayAgent): void {
    const word = this.#words.states[state === 'running' ? 'restarting' : state];
    const notification = new Notification({
      title: `${name}: ${word}`,
      body: reason,
      icon: packagePath('resources', 'icon.png'),
    });
    this.#notifications.get(id)?.close();
    this.#notifications.set(id, notification);
    notification.on('click', () => this.window.show({ type: 'show-agent', agentId: id })).show();
  }
}
