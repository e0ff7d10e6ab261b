import { existsSync, globSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { whichCommand } from 'which-command';
import { messageOf } from '../base/errors.ts';
import { variablesLike } from '../processes/environment.ts';
import { run } from '../processes/launch.ts';
import { privateFolder } from './private-folder.ts';

export const BINDU_VERSION = '2026.36.7';
export const MIN_PYTHON = '3.12';

/** Versioned names come first: the default Python is often too old, or too new for Bindu's wheels. Windows may have only `py`. */
const PYTHON_NAMES = ['python3.12', 'python3.13', 'python3', 'python', 'py', 'python3.14'];
const CHECK_TIMEOUT_MS = 30_000;

/** A way to run Bindu's command line. */
export interface BinduProgram {
  source: 'SKEP_BINDU' | 'skep' | 'PATH' | 'uv' | 'python';
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface Python {
  path: string;
  version: string;
}

export type Finding =
  | { state: 'ready'; program: BinduProgram }
  /** `SKEP_BINDU` names something that does not run. Nothing else is tried in its place. */
  | { state: 'bindu-broken'; reason: string }
  | { state: 'bindu-missing' | 'python-too-old'; python: Python; uv?: string }
  | { state: 'no-python'; python?: undefined; uv?: string };

/** Skep's own Python environment. The marker is written last, so an install that was cut short does not count. */
export function ownEnvironment(home: string): { folder: string; python: string; marker: string } {
  const folder = join(home, 'bindu', BINDU_VERSION);
  const python = join(folder, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
  return { folder, python, marker: join(folder, 'installed') };
}

export async function findBindu(home: string): Promise<Finding> {
  const named = process.env.SKEP_BINDU;
  if (named) {
    const program = programOf('SKEP_BINDU', (await whichCommand(named)) ?? resolve(named));
    const reason = await faultOf(program);
    return reason ? { state: 'bindu-broken', reason } : { state: 'ready', program };
  }

  const own = ownEnvironment(home);
  const [onPath, uv, python] = await Promise.all([whichCommand('bindu'), whichCommand('uv'), findPython()]);
  const candidates = [
    existsSync(own.marker) && moduleOf('skep', own.python),
    onPath && programOf('PATH', onPath),
    uv && programOf('uv', uv, ['tool', 'run', '--offline', 'bindu'], variablesLike(/^(UV_\w+_DIR|XDG_\w+)$/)),
    python && isRecent(python) && moduleOf('python', python.path),
  ];
  for (const program of candidates)
    if (program && !(await faultOf(program))) return { state: 'ready', program };
  if (!python) return { state: 'no-python', uv };
  return { state: isRecent(python) ? 'bindu-missing' : 'python-too-old', python, uv };
}

/** What is wrong and how to mend it, or where the core is. */
export function describeFinding(finding: Finding): string {
  const getPython = `Install Python ${MIN_PYTHON} or later, or uv, then install Bindu under Settings or with "skep doctor --install-bindu".`;
  switch (finding.state) {
    case 'ready':
      return [finding.program.command, ...finding.program.args].join(' ');
    case 'bindu-broken':
      return `SKEP_BINDU does not run: ${finding.reason} Correct the variable, or unset it.`;
    case 'bindu-missing':
      return `Python ${finding.python.version} has no Bindu. Install it under Settings or with "skep doctor --install-bindu".`;
    case 'python-too-old':
      return `Python ${finding.python.version} is too old for Bindu. ${getPython}`;
    case 'no-python':
      return `No Python was found. ${getPython}`;
  }
}

/** The first Python that is recent enough, else the first that runs. */
export async function findPython(): Promise<Python | undefined> {
  let tooOld: Python | undefined;
  for (const name of [...PYTHON_NAMES, ...pyenvPythons()]) {
    const path = await whichCommand(name);
    const output = path && (await check({ command: path, args: ['--version'] }).catch(() => ''));
    const version = output && /^Python (\S+)/.exec(output)?.[1];
    if (!path || !version) continue;
    if (isRecent({ path, version })) return { path, version };
    tooOld ??= { path, version };
  }
  return tooOld;
}

/** pyenv's shims on PATH refuse to run any version but the selected one. */
function pyenvPythons(): string[] {
  const versions = join(process.env.PYENV_ROOT || join(homedir(), '.pyenv'), 'versions');
  return globSync('3.1[2-4].*/bin/python3', { cwd: versions })
    .sort()
    .map((path) => join(versions, path));
}

export function isRecent({ version }: Python): boolean {
  return version.localeCompare(MIN_PYTHON, 'en', { numeric: true }) >= 0;
}

function programOf(
  source: BinduProgram['source'],
  command: string,
  args: string[] = [],
  env = {},
): BinduProgram {
  return {
    source,
    command,
    args,
    env: { ...env, PYTHONSAFEPATH: '1', PYTHONUTF8: '1', PYTHONUNBUFFERED: '1' },
  };
}

function moduleOf(source: BinduProgram['source'], python: string): BinduProgram {
  return programOf(source, python, ['-m', 'bindu.cli']);
}

function check(program: { command: string; args: string[]; cwd?: string }): Promise<string> {
  return run({ ...program, signal: AbortSignal.timeout(CHECK_TIMEOUT_MS) });
}

/** Even `--help` reads `.env` and writes a log in its working folder, so it gets an empty one. */
async function faultOf(program: BinduProgram): Promise<string | undefined> {
  const folder = await privateFolder();
  return check({ ...program, args: [...program.args, '--help'], cwd: folder.path })
    .then(() => undefined, messageOf)
    .finally(() => folder.remove());
}
