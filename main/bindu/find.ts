import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { whichCommand } from 'which-command';
import { messageOf } from '../base/errors.ts';
import { variablesLike } from '../processes/environment.ts';
import { check } from './check.ts';
import { privateFolder } from './private-folder.ts';
import { bestPython, findPythons, fitOf, type Python, PYTHON_RANGE } from './python.ts';

export const BINDU_VERSION = '2026.36.7';

/** A way to run Bindu's command line. */
export interface BinduProgram {
  source: 'SKEP_BINDU' | 'skep' | 'PATH' | 'uv' | 'python';
  command: string;
  args: string[];
  env: Record<string, string>;
}

export type Finding =
  | { state: 'ready'; program: BinduProgram }
  /** `SKEP_BINDU` names something that does not run. Nothing else is tried in its place. */
  | { state: 'bindu-broken'; reason: string }
  | { state: 'bindu-missing' | 'python-too-old' | 'python-too-new'; python: Python; uv?: string }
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
  const [onPath, uv] = await Promise.all([whichCommand('bindu'), whichCommand('uv')]);
  const candidates = [
    existsSync(own.marker) && moduleOf('skep', own.python),
    onPath && programOf('PATH', onPath),
    uv && programOf('uv', uv, ['tool', 'run', '--offline', 'bindu'], variablesLike(/^(UV_\w+_DIR|XDG_\w+)$/)),
  ];
  for (const program of candidates)
    if (program && !(await faultOf(program))) return { state: 'ready', program };

  const pythons = await findPythons();
  for (const python of pythons) {
    const program = moduleOf('python', python.path);
    if (fitOf(python) !== 'too-old' && !(await faultOf(program))) return { state: 'ready', program };
  }
  return withoutBindu(bestPython(pythons), uv);
}

export function withoutBindu(python: Python | undefined, uv?: string): Finding {
  if (!python) return { state: 'no-python', uv };
  const fit = fitOf(python);
  return { state: fit === 'fits' ? 'bindu-missing' : `python-${fit}`, python, uv };
}

/** What is wrong and how to mend it, or where the core is. */
export function describeFinding(finding: Finding): string {
  const getPython = `Install Python ${PYTHON_RANGE}, or uv, then install Bindu under Settings or with "skep doctor --install-bindu".`;
  switch (finding.state) {
    case 'ready':
      return [finding.program.command, ...finding.program.args].join(' ');
    case 'bindu-broken':
      return `SKEP_BINDU does not run: ${finding.reason} Correct the variable, or unset it.`;
    case 'bindu-missing':
      return `Python ${finding.python.version} has no Bindu. Install it under Settings or with "skep doctor --install-bindu".`;
    case 'python-too-old':
      return `Python ${finding.python.version} is too old for Bindu. ${getPython}`;
    case 'python-too-new':
      return `Python ${finding.python.version} is too new for Bindu's packages. ${getPython}`;
    case 'no-python':
      return `No Python was found. ${getPython}`;
  }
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

/** Even `--help` reads `.env` and writes a log in its working folder, so it gets an empty one. */
async function faultOf(program: BinduProgram): Promise<string | undefined> {
  const folder = await privateFolder();
  return check({ ...program, args: [...program.args, '--help'], cwd: folder.path })
    .then(() => undefined, messageOf)
    .finally(() => folder.remove());
}
