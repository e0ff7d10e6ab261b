import { execFileSync } from 'node:child_process';

function processTable() {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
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
