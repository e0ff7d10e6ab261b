import { execFileSync } from 'node:child_process';

const WINDOWS_ROWS = `Get-CimInstance Win32_Process | % { '{0} {1} R {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CommandLine }`;

function processTable() {
  const [command, ...args] =
    process.platform === 'win32'
      ? ['powershell', '-NoProfile', '-Command', WINDOWS_ROWS]
      : ['ps', '-A', '-ww', '-o', 'pid=,ppid=,stat=,args='];
  return execFileSync(command, args, { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((row) => row.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parent, , ...args]) => ({
      pid: Number(pid),
      parent: Number(parent),
      command: args.join(' '),
    }));
}

/** Those of `pids` that still run. A zombie that nobody has reaped counts as gone. */
export function survivors(pids: number[]) {
  return processTable().filter(({ pid }) => pids.includes(pid));
}

export function descendantsOf(root: number, table = processTable()): ReturnType<typeof processTable> {
  return table
    .filter(({ parent }) => parent === root)
    .flatMap((row) => [row, ...descendantsOf(row.pid, table)]);
}
