import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { type TestContext, onTestFinished, vi } from 'vitest';
import { findProgram, need } from './programs.ts';
import { scratchFolder } from './scratch.ts';

async function kill(child: ChildProcess) {
  if (child.kill('SIGKILL')) await once(child, 'exit');
}

/** Points this process, and its children, at `address` for the session bus until the test ends. */
export function useSessionBus(address = `unix:path=${join(scratchFolder(), 'no-bus')}`) {
  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', address);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A real gnome-keyring on a D-Bus of its own, which this process uses until the test ends. */
export async function startKeyring(context: Pick<TestContext, 'skip'>) {
  if (process.platform !== 'linux') context.skip('only on Linux can a test have a keychain of its own');
  const program = (name: string) =>
    need(context, findProgram(name), 'apt-get install gnome-keyring dbus libsecret-tools');
  const [busDaemon, busSend, keyringDaemon, secretTool] = [
    'dbus-daemon',
    'dbus-send',
    'gnome-keyring-daemon',
    'secret-tool',
  ].map(program);

  // This bus has no service folders, so it starts nothing by itself.
  const home = scratchFolder({
    'bus.conf': `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
      <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`,
  });
  const address = `unix:path=${join(home, 'bus')}`;
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    XDG_RUNTIME_DIR: home,
    DBUS_SESSION_BUS_ADDRESS: address,
  };
  const bus = spawn(
    busDaemon,
    [`--config-file=${home}/bus.conf`, `--address=${address}`, '--print-address'],
    { env },
  );
  let daemon: ChildProcess;
  onTestFinished(async () => void (await Promise.all([kill(daemon), kill(bus)])));
  await once(bus.stdout, 'data');

  const collection = ['--dest=org.freedesktop.secrets', '/org/freedesktop/secrets/aliases/default'];
  async function start() {
    daemon = spawn(keyringDaemon, ['--foreground', '--unlock', '--components=secrets'], {
      env,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    daemon.stdin!.end('login password');
    const isLocked = [
      'org.freedesktop.DBus.Properties.Get',
      'string:org.freedesktop.Secret.Collection',
      'string:Locked',
    ];
    const reply = () =>
      spawnSync(busSend, ['--print-reply', ...collection, ...isLocked], { env, encoding: 'utf8' }).stdout;
    await vi.waitUntil(() => reply().includes('boolean false'), { timeout: 30_000 });
  }
  await start();
  useSessionBus(address);

  return {
    /** For a child that is given its own environment. */
    env: { DBUS_SESSION_BUS_ADDRESS: address },
    start,
    stop: () => kill(daemon),
    /** The client library times out on a silent keyring, but waits for ever on a silent bus. */
    freeze: () => bus.kill('SIGSTOP'),
    thaw: () => bus.kill('SIGCONT'),
    lock: () =>
      execFileSync(
        busSend,
        [
          '--print-reply',
          collection[0],
          '/org/freedesktop/secrets',
          'org.freedesktop.Secret.Service.Lock',
          'array:objpath:/org/freedesktop/secrets/collection/login',
        ],
        { env },
      ),
    clear: () => execFileSync(secretTool, ['clear', 'service', 'Skep'], { env }),
    /** Skep's secrets, as libsecret's own tool reads them. */
    secrets() {
      const { stdout } = spawnSync(secretTool, ['search', '--all', 'service', 'Skep'], {
        env,
        encoding: 'utf8',
      });
      return [...stdout.matchAll(/^secret = (.*)$/gm)].map((match) => match[1]);
    },
  };
}
