import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../main/base/listen.ts';
import { packagePath } from '../../main/base/package-path.ts';
import { CLI, serveSkep, skep } from '../support/cli.ts';
import { TEST_ENV } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';

const onLinux = test.runIf(process.platform === 'linux');

/** What bare `skep` says before it serves the panel, and the panel's page. */
async function fallBack(env: Record<string, string>) {
  const child = spawn(process.execPath, [CLI], { env: { ...TEST_ENV, SKEP_HOME: scratchFolder(), ...env } });
  onTestFinished(async () => void (child.kill() && (await once(child, 'exit'))));
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  const [url] = /http:\S+/.exec(String(await once(child.stdout, 'data')))!;
  expect(await (await fetch(url)).text()).toContain('<title>Skep');
  return said.replace('Downloading Electron, once…\n', '');
}

onLinux('with no display, it says so in one line and serves the panel', async () => {
  expect(await fallBack({})).toBe(
    'There is no display for the desktop app. Use the panel in a browser instead.\n',
  );
});

test('so it does when Electron cannot start', async () => {
  expect(await fallBack({ DISPLAY: ':0', ELECTRON_EXEC_PATH: '/usr/bin/false' })).toMatch(
    /^The desktop app exited with code 1\. Use the panel[^\n]+\n$/,
  );
});

test('so it does when Electron cannot be downloaded', async ({ skip }) => {
  skip(existsSync(packagePath('node_modules', 'electron', 'path.txt')), 'Electron is already installed.');
  const asked: string[] = [];
  const mirror = createServer(
    (request, response) => void response.writeHead(404).end(void asked.push(request.url!)),
  );
  onTestFinished(() => void mirror.close());
  const ELECTRON_MIRROR = `http://127.0.0.1:${await listen(mirror, '127.0.0.1', 0)}/`;
  const said = await fallBack({ DISPLAY: ':0', ELECTRON_MIRROR, electron_config_cache: scratchFolder() });
  expect(said).toMatch(/^Electron could not be downloaded[^\n]+\n$/);
  expect(asked[0]).toMatch(/electron-v46.*\.zip$/);
});

test("it runs the program that Electron's package names", async ({ skip }) => {
  skip(existsSync(packagePath('node_modules', 'electron', 'path.txt')), 'Electron is already installed.');
  const folder = scratchFolder({ electron: '#!/bin/sh\necho "error: ran on $1" >&2; exit 1\n' });
  chmodSync(join(folder, 'electron'), 0o755);
  expect(await fallBack({ DISPLAY: ':0', ELECTRON_OVERRIDE_DIST_PATH: folder })).toContain(
    `ran on ${packagePath()}`,
  );
});

onLinux('it points at a host that is already running', async () => {
  const { panel, run } = await serveSkep();
  expect(await run()).toMatchObject({ code: 0, stdout: `The panel is at ${panel}\n` });
});

test('a mistyped command opens nothing', async () => {
  expect(await skep(['lsit'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("unknown command 'lsit'"),
  });
});
