// Starts the built shell. A virtual display has no tray and nobody to answer a dialog, so what the shell hands
// to Electron is kept in `seen` for the tests to read.
/* global process, require */
/* eslint-disable @typescript-eslint/no-require-imports -- Electron loads the shell as CommonJS. */
const { dialog, Notification, shell, Tray } = require('electron');

// Playwright calls this, and an older Electron's Node lacks it.
process.getBuiltinModule ??= require;

const seen = (globalThis.seen = { tray: undefined, notifications: [], links: [], dialogs: [] });
const { setContextMenu } = Tray.prototype;
Tray.prototype.setContextMenu = function (menu) {
  setContextMenu.call(this, (seen.tray = menu));
};
Notification.prototype.show = function () {
  seen.notifications.push(`${this.title} ${this.body}`);
};
shell.openExternal = async (url) => void seen.links.push(url);
dialog.showMessageBox = ({ detail }) =>
  new Promise((resolve) => seen.dialogs.push({ detail, answer: (response) => resolve({ response }) }));

require('../../out/desktop/index.cjs');
