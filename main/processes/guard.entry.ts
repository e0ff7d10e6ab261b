// Stands between Skep and a program that it launches, as the leader of a new process group. When the pipe to
// Skep closes, however Skep ended, the guard ends its own group. No process id is kept, so none can go stale.
import { spawn, spawnSync } from 'cross-spawn';
import { codeOf } from '../base/errors.ts';
import type { GuardOrder, GuardReport } from './guard-protocol.ts';

const OWN_GROUP = 0;
const isWindows = process.platform === 'win32';

function killTree(): void {
  if (isWindows) spawnSync('taskkill', ['/pid', String(process.pid), '/t', '/f'], { windowsHide: true });
  else process.kill(OWN_GROUP, 'SIGKILL');
}

function report(message: GuardReport, then: () => void = () => undefined): void {
  process.send?.(message, then);
}

process.once('message', ({ command, args, cwd, env, graceMs, shell, hasWindows }: GuardOrder) => {
  const program = spawn(command, args, { cwd, env, shell, stdio: 'inherit', windowsHide: !hasWindows });
  program.once('spawn', () => report({ type: 'started', pid: program.pid ?? 0 }));
  program.once('error', (error) =>
    report({ type: 'failed', code: codeOf(error), message: error.message }, killTree),
  );
  program.once('exit', (code, signal) => report({ type: 'exited', code, signal }, killTree));

  let stopping = false;
  const stop = (): void => {
    if (stopping) return;
    stopping = true;
    // Windows has no signal that asks politely.
    if (isWindows) return killTree();
    process.kill(OWN_GROUP, 'SIGTERM');
    setTimeout(killTree, graceMs);
  };
  process.on('message', stop).on('disconnect', stop).on('SIGTERM', stop);
  if (!process.connected) stop();
});
