import { setTimeout as sleep } from 'node:timers/promises';
import { SkepError } from '../base/errors.ts';
import { packagePath } from '../base/package-path.ts';
import type { HostAddress } from '../host/client.ts';
import { answersAt, findRunningHost, remoteAddress } from '../host/discovery.ts';
import { nodeScript, variablesLike } from '../processes/environment.ts';
import { describeExit, launch } from '../processes/launch.ts';
import type { Life } from '../processes/supervisor.ts';

const ATTACHED_POLL_MS = 2_000;
/** Time for the host to stop its agents and commit what they did. */
const SHUTDOWN_MS = 10_000;

export interface HostLink extends Life {
  address: HostAddress;
}

/** Attaches to the host that holds `home`, which it then never stops, or else starts one. */
export async function linkToHost(home: string, signal: AbortSignal): Promise<HostLink> {
  const running = await findRunningHost(home);
  return running ? attach(home, running) : spawnHost(home, signal);
}

/** The panel reconnects by itself when a tunnel drops, so this link never ends. */
export async function linkToRemoteHost(panel: string): Promise<HostLink> {
  const address = remoteAddress(panel);
  if (await answersAt(address))
    return { address, ended: new Promise(() => undefined), stop: () => Promise.resolve() };
  throw new SkepError(
    'host-unreachable',
    `No host answers at ${address.url} with that token. Check the tunnel or certificate, and SKEP_ATTACH.`,
  );
}

function attach(home: string, address: HostAddress): HostLink {
  const detached = new AbortController();
  async function untilGone(): Promise<string> {
    do await sleep(ATTACHED_POLL_MS, undefined, { signal: detached.signal });
    while ((await findRunningHost(home))?.token === address.token);
    return 'The host that was already running has gone.';
  }
  return { address, ended: untilGone(), stop: () => Promise.resolve(detached.abort()) };
}

async function spawnHost(home: string, signal: AbortSignal): Promise<HostLink> {
  // The host is the owner's own program: it needs their model keys, keychain session and proxy.
  const env = { ...variablesLike(/./), SKEP_HOME: home };
  const program = nodeScript(packagePath('out', 'node', 'cli.js'), ['serve', '--json', '--lifeline'], env);
  let onReady = (): void => undefined;
  const ready = new Promise<void>((resolve) => (onReady = resolve));
  const host = await launch({
    ...program,
    command: process.env.SKEP_NODE || program.command,
    // Left to itself, a busy host takes 128 MiB for new objects alone.
    args: ['--max-semi-space-size=8', ...program.args],
    graceMs: SHUTDOWN_MS,
    // The ready line carries the token, so it is not passed on.
    onLine: (line, stream) => (stream === 'stdout' ? onReady() : console.error(line)),
  });
  const ended = host.exited.then((exit) => {
    const complaint = host.lastLines().findLast((line) => line.startsWith('skep: '));
    return complaint?.slice('skep: '.length) ?? `The host ${describeExit(exit)}.`;
  });
  async function stop(): Promise<void> {
    // Closing its lifeline asks it to finish, on Windows too.
    host.stdin.end();
    await Promise.race([host.exited, sleep(SHUTDOWN_MS, undefined, { ref: false })]);
    await host.stop();
  }

  const aborted = new Promise<void>((resolve) =>
    signal.addEventListener('abort', () => resolve(), { once: true }),
  );
  await Promise.race([ready, ended, aborted]);
  const address = await findRunningHost(home);
  if (address) return { address, ended, stop };
  await stop();
  throw new SkepError('host-failed', await ended);
}
