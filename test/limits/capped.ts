// A real host and command line whose memory is capped. The test's time-out is the cap on time.
import { execFile, type ChildProcess } from 'node:child_process';
import { existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi, type TestContext } from 'vitest';
import { LIMITS } from '../../main/base/limits.ts';
import { rpc, sending } from '../faults/calls.ts';
import { CLI, serveSkep } from '../support/cli.ts';
import { ECHO_SKILL, TEST_ENV } from '../support/host.ts';
import { need } from '../support/programs.ts';
import { scratchFolder } from '../support/scratch.ts';

export const MiB = 2 ** 20;
/** `SKEP_TEST_LIMITS=full` tries the default limits. Otherwise the large ones are lowered, and the caps with them. */
export const FULL = process.env.SKEP_TEST_LIMITS === 'full';
const LOWERED = {
  requestBytes: MiB,
  jsonItems: 20_000,
  skillFiles: 50,
  skillBytes: 2 * MiB,
  queuedTasks: 50,
  queuedBytes: 4 * MiB,
  listedBytes: MiB,
};
export const LIMIT = FULL ? LIMITS : { ...LIMITS, ...LOWERED };
const [HEAP_MIB, RESIDENT_MIB] = FULL ? [1024, 2048] : [256, 768];

const CAPPED_ENV = {
  NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}`,
  SKEP_LIMITS: Object.entries(LIMIT)
    .map((entry) => entry.join('='))
    .join(),
};

vi.setConfig({ testTimeout: FULL ? 900_000 : 120_000 });

/** Linux enforces no limit on resident memory, so this ends a child whose peak passes the cap, and fails the test. */
function capResident(context: TestContext, child: ChildProcess) {
  need(context, existsSync('/proc/self/status') || undefined, 'run on Linux, whose /proc shows peak memory');
  let peakMiB = 0;
  function look() {
    if (child.exitCode !== null || child.signalCode !== null) return;
    const status = readFileSync(`/proc/${child.pid}/status`, 'utf8');
    peakMiB = Math.max(peakMiB, Number(/VmHWM:\s+(\d+)/.exec(status)?.[1] ?? 0) / 1024);
    if (peakMiB > RESIDENT_MIB) child.kill('SIGKILL');
  }
  const timer = setInterval(look, 20);
  onTestFinished(() => {
    clearInterval(timer);
    look();
    if (FULL) console.log(`Peak: ${Math.round(peakMiB)} MiB`);
    expect(peakMiB).toBeLessThan(RESIDENT_MIB);
  });
}

/** Serves `folders` and then an echo agent, all open. When the test ends, that agent must still answer. */
export async function cappedHost(
  context: TestContext,
  folders: string[] = [],
  env: Record<string, string> = {},
) {
  const host = await serveSkep([...folders, ECHO_SKILL, '--auth', 'open', '--port', '0'], {
    ...env,
    ...CAPPED_ENV,
  });
  const urls = host.agents.map(({ url }) => url!);
  onTestFinished(async () => {
    const { result } = await rpc(urls.at(-1)!, 'message/send', sending('Still there?'));
    expect(result.status.state).toBe('completed');
  });
  capResident(context, host.child);
  return { ...host, url: urls[0] };
}

/** What the command prints: its output if it succeeds, and otherwise its complaint. */
export function cappedCommand(context: TestContext, args: string[], SKEP_HOME = scratchFolder()) {
  return new Promise<{ failed: boolean; said: string }>((resolve) => {
    const options = { env: { ...TEST_ENV, ...CAPPED_ENV, SKEP_HOME }, maxBuffer: Infinity };
    const child = execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
      resolve({ failed: error !== null, said: error ? stderr + stdout : stdout }),
    );
    onTestFinished(() => void child.kill());
    capResident(context, child);
  });
}

export const refusal = (words: string) => ({ failed: true, said: expect.stringContaining(words) });
export const counted = (count: number) => count.toLocaleString('en');

/** `unit`, repeated to at most `bytes`. */
export const filled = (unit: string, bytes: number) => unit.repeat(bytes / Buffer.byteLength(unit));

/** A file of 100 GiB that takes no room on the disk. */
export function vastFile(name: string, folder = scratchFolder({ [name]: '' })) {
  truncateSync(join(folder, name), 100 * 1024 * MiB);
  return join(folder, name);
}

export function* repeated(chunk: Buffer, bytes: number) {
  for (let sent = 0; sent < bytes; sent += chunk.length) yield chunk;
}
