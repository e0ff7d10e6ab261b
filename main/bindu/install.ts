import { rm, writeFile } from 'node:fs/promises';
import { whichCommand } from 'which-command';
import { messageOf, SkepError } from '../base/errors.ts';
import { variablesLike } from '../processes/environment.ts';
import { run } from '../processes/launch.ts';
import { BINDU_VERSION, describeFinding, ownEnvironment, withoutBindu } from './find.ts';
import { bestPython, findPythons, fitOf, NEWEST_PYTHON } from './python.ts';

/** The owner's package index, proxy and certificates. */
const INSTALLER_SETTINGS = /^(PIP_\w+|UV_\w+|XDG_\w+|\w+_PROXY|SSL_CERT_\w+|REQUESTS_CA_BUNDLE)$/i;

export interface InstallProgress {
  step: 'environment' | 'packages';
  /** The installer's latest line. */
  line: string;
}

/** Installs the pinned release into Skep's own environment: with uv where there is one, as it is far faster. */
export async function installBindu(
  home: string,
  onProgress: (progress: InstallProgress) => void,
  signal?: AbortSignal,
): Promise<void> {
  const own = ownEnvironment(home);
  const steps = await planInstall(own);
  await rm(own.folder, { recursive: true, force: true });
  try {
    for (const step of ['environment', 'packages'] as const) {
      const onLine = (line: string): void => onProgress({ step, line: line.trim() });
      onLine('');
      await run({ ...steps[step], env: variablesLike(INSTALLER_SETTINGS), onLine, signal });
    }
    await writeFile(own.marker, '');
  } catch (cause) {
    await rm(own.folder, { recursive: true, force: true });
    const message = `Bindu could not be installed: ${messageOf(cause)} Check the network, then try again.`;
    throw new SkepError('bindu-install', message, { cause });
  }
}

async function planInstall({
  folder,
  python: ownPython,
}: ReturnType<typeof ownEnvironment>): Promise<
  Record<InstallProgress['step'], { command: string; args: string[] }>
> {
  const [uv, python] = await Promise.all([whichCommand('uv'), findPythons().then(bestPython)]);
  const usable = python && fitOf(python) === 'fits' ? python.path : undefined;
  const release = `bindu==${BINDU_VERSION}`;
  if (uv) {
    return {
      environment: {
        command: uv,
        args: ['venv', '--no-project', '--python', usable ?? NEWEST_PYTHON, folder],
      },
      packages: {
        command: uv,
        args: ['pip', 'install', '--compile-bytecode', '--python', ownPython, release],
      },
    };
  }
  if (usable) {
    return {
      environment: { command: usable, args: ['-I', '-m', 'venv', folder] },
      packages: { command: ownPython, args: ['-I', '-m', 'pip', 'install', '--no-input', release] },
    };
  }
  const finding = withoutBindu(python);
  throw new SkepError(finding.state, describeFinding(finding));
}
