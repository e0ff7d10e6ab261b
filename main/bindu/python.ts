import { globSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { whichCommand } from 'which-command';
import { check } from './check.ts';

const OLDEST_PYTHON = '3.12';
/** Bindu's pins allow no grpcio-tools that has a wheel for a later one. */
export const NEWEST_PYTHON = '3.14';
export const PYTHON_RANGE = `${OLDEST_PYTHON} to ${NEWEST_PYTHON}`;

/** Versioned names come first, as the default Python is often out of range. Windows may have only `py`. */
const PYTHON_NAMES = ['python3.14', 'python3.13', 'python3.12', 'python3', 'python', 'py'];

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

/** Each Python on `PATH` or in pyenv that runs. One version in one folder is one Python, under any name. */
export async function findPythons(): Promise<Python[]> {
  const found = await Promise.all([...PYTHON_NAMES, ...pyenvPythons()].map(pythonNamed));
  const distinct = new Map<string, Python>();
  for (const python of found)
    if (python) distinct.getOrInsert(join(dirname(python.path), python.version), python);
  return [...distinct.values()];
}

/** The first that fits, else the first. */
export function bestPython(pythons: Python[]): Python | undefined {
  return pythons.find((python) => fitOf(python) === 'fits') ?? pythons[0];
}

async function pythonNamed(name: string): Promise<Python | undefined> {
  const path = await whichCommand(name);
  if (!path) return undefined;
  const output = await check({ command: path, args: ['--version'] }).catch(() => '');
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
