import { createRequire } from 'node:module';
import { messageOf, SkepError } from '../base/errors.ts';
import { packagePath } from '../base/package-path.ts';
import { panelUrl } from '../host/client.ts';
import { findRunningHost, remoteAddress } from '../host/discovery.ts';
import { dataFolder } from '../host/home.ts';
import { nodeScript, variablesLike } from '../processes/environment.ts';
import { describeExit, launch, run } from '../processes/launch.ts';
import { oneLine } from './output.ts';

const require = createRequire(import.meta.url);

const DOWNLOAD_TIMEOUT_MS = 10 * 60_000;
/** A download that is still going after this long is worth a word. */
const QUIET_MS = 3_000;
/** Time for the shell to stop its host after Ctrl+C. */
const SHUTDOWN_MS = 15_000;

/** Runs the desktop app until it quits. Where it cannot run, the same panel is served to a browser. */
export async function openApp(): Promise<void> {
  const { SKEP_ATTACH } = process.env;
  const remote = SKEP_ATTACH ? remoteAddress(SKEP_ATTACH) : undefined;
  try {
    await runShell();
  } catch (error) {
    console.error(`${oneLine(messageOf(error))} Use the panel in a browser instead.`);
    const running = remote ?? (await findRunningHost(dataFolder()));
    if (running) console.log(`The panel is at ${panelUrl(running)}`);
    else await (await import('./run-host.ts')).runHost([], {});
  }
}

async function runShell(): Promise<void> {
  const { DISPLAY, WAYLAND_DISPLAY, ELECTRON_EXEC_PATH } = process.env;
  if (process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY) {
    throw new SkepError('no-display', 'There is no display for the desktop app.');
  }
  // Editors built on Electron leak ELECTRON_RUN_AS_NODE into their terminals.
  const env = variablesLike(/^(?!ELECTRON_RUN_AS_NODE$)/);
  const shell = await launch({
    command: ELECTRON_EXEC_PATH || (await fetchElectron(env)),
    args: [packagePath()],
    env,
    hasWindows: true,
    graceMs: SHUTDOWN_MS,
  });
  const exit = await shell.exited;
  if (exit.code === 0) return;
  const lastWords = shell.lastLines().findLast((line) => /error|fatal/i.test(line));
  throw new SkepError(
    'shell-failed',
    `The desktop app ${describeExit(exit)}${lastWords ? ` (${lastWords})` : ''}.`,
  );
}

/** Electron's package gives the program's path, after a download that blocks whatever process asks. */
async function fetchElectron(env: Record<string, string>): Promise<string> {
  let locator: string;
  try {
    locator = require.resolve('electron');
  } catch {
    throw new SkepError('no-electron', 'Electron is not installed.');
  }
  const notice = setTimeout(() => console.error('Downloading Electron, once…'), QUIET_MS);
  try {
    const printPath = nodeScript('--print', ['require(process.argv[1])', locator], env);
    const output = await run({ ...printPath, signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
    return output.slice(output.lastIndexOf('\n') + 1);
  } catch (cause) {
    throw new SkepError(
      'no-electron',
      'Electron could not be downloaded ("npx install-electron" says why).',
      { cause },
    );
  } finally {
    clearTimeout(notice);
  }
}
