import { globSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { whichCommand } from 'which-command';
import { run } from '../processes/launch.ts';

const OLDEST_PYTHON = '3.12';
/** Bindu's pins allow no grpcio-tools that has a wheel for a later one. */
export const NEWEST_PYTHON = '3.14';
export const PYTHON_RANGE = `${OLDEST_PYTHON} to ${NEWEST_PYTHON}`;

/** Versioned names come first, as the default Python is often out of range. Windows may have only `py`. */
const PYTHON_NAMES = ['python3.14', 'python3.13', 'python3.12', 'python3', 'python', 'py'];
const VERSION_TIMEOUT_MS = 30_000;

export interface Python {
  path: string;
  version: string;
}

/** Whether Bindu can be installed in it. */
export function fitOf({ version }: Python): 'fits' | 'too-old' | 'too-new' {
  const compareWith = (other: string): number =>
    version.split('.', 2).join('.').localeCompare(other, 'en', { numeric: true });
  if (compareWith(OLDEST_PYTHON) < 0) return 'too-old';
  return compareWith(NEWEST_PYTHON) > 0 ? 'too-new' : 'fits';
}

/** Each Python on `PATH` or in pyenv that runs. */
export async function findPythons(): Promise<Python[]> {
  const found = await Promise.all([...PYTHON_NAMES, ...pyenvPythons()].map(pythonNamed));
  return found.filter((python) => python !== undefined);
}

/** The first that fits, else the first. */
export function bestPython(pythons: Python[]): Python | undefined {
  return pythons.find((python) => fitOf(python) === 'fits') ?? pythons[0];
}

async function pythonNamed(name: string): Promise<Python | undefined> {
  const path = await whichCommand(name);
  if (!path) return undefined;
  const signal = AbortSignal.timeout(VERSION_TIMEOUT_MS);
  const output = await run({ command: path, args: ['--version'], signal }).catch(() => '');
  const version = /^Python (\S+)/.exec(output)?.[1];
  return version ? { path, version } : undefined;
}

/** pyenv's shims on PATH refuse to run any version but the selected one. */
function pyenvPythons(): string[] {
  const versions = join(process.env.PYENV_ROOT || join(homedir(), '.pyenv'), 'versions');
  return globSync('3.1[2-4].*/bin/python3', { cwd: versions })
    .toSorted()
    .toReversed()
    .map((path) => join(versions, path));
}
