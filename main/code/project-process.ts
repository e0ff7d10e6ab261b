import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SkepError, codeOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { entryPath } from '../base/package-path.ts';
import { nodeScript, variablesLike } from '../processes/environment.ts';
import { launch, run, type Child, type LaunchOptions } from '../processes/launch.ts';
import type { Project } from './project.ts';

const isWindows = process.platform === 'win32';

const NETWORK_VARIABLES = /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE)$/i;
const REGISTRY_VARIABLES = /^npm_config_(registry|userconfig|cache|cafile)$/i;
const MANAGERS_BY_LOCKFILE = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun' };

export interface ProjectRun {
  project: Project;
  /** Made by `writeCommands`. */
  commands: string;
  env?: Record<string, string>;
  log: Log;
  signal?: AbortSignal;
}

function wrapper(args: string[]): string {
  const words = [process.execPath, ...args];
  if (isWindows) {
    const command = `"${words.join('" "').replaceAll('%', '%%')}" %*`;
    // cmd reads a batch file in the console's code page, and a path may hold a name in any script.
    return ['@echo off', 'setlocal', 'chcp 65001 >nul', 'set ELECTRON_RUN_AS_NODE=1', command, ''].join(
      '\r\n',
    );
  }
  const quoted = words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
  return `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${quoted.join(' ')} "$@"\n`;
}

/** Writes the commands that every project finds first on its PATH: Skep's own `node`, and a `bindu`. */
export async function writeCommands(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  for (const [name, args] of Object.entries({ node: [], bindu: [entryPath('code/bindu')] }))
    await writeFile(join(folder, isWindows ? `${name}.cmd` : name), wrapper(args), { mode: 0o700 });
  return folder;
}

function toolsFolder({ folder }: Project): string {
  return join(folder, 'node_modules', '.bin');
}

function surroundings({ project, commands, env, log, signal }: ProjectRun): Omit<LaunchOptions, 'command'> {
  const PATH = [commands, toolsFolder(project), env?.PATH, process.env.PATH].filter(Boolean).join(delimiter);
  return {
    cwd: project.folder,
    env: { ...variablesLike(NETWORK_VARIABLES), ...env, PATH },
    onLine: (line, stream) => log[stream === 'stdout' ? 'info' : 'warn'](line),
    signal,
  };
}

/** Runs a start script as npm would, but without npm, which an app's short PATH often lacks. */
export function launchProject(options: ProjectRun): Promise<Child> {
  const { project, env } = options;
  const standIn = `--import=${pathToFileURL(entryPath('code/stand-in')).href}`;
  const NODE_OPTIONS = [standIn, env?.NODE_OPTIONS].filter(Boolean).join(' ');
  const base = surroundings({ ...options, env: { ...env, NODE_OPTIONS } });
  if ('entry' in project.start)
    return launch({ ...base, ...nodeScript(join(project.folder, project.start.entry), [], base.env) });
  const script = project.start.script.replace(/\bnpx (?:-y |--yes )?([\w-]+)/g, (whole, tool: string) =>
    existsSync(join(toolsFolder(project), tool)) ? tool : whole,
  );
  return launch({ ...base, command: script, shell: true });
}

export function packageManager({ folder }: Project): string {
  return Object.entries(MANAGERS_BY_LOCKFILE).find(([file]) => existsSync(join(folder, file)))?.[1] ?? 'npm';
}

/** Packages run scripts of their own as they install, so this gets none of the agent's secrets. */
export async function installPackages(options: Omit<ProjectRun, 'env'>): Promise<void> {
  const command = packageManager(options.project);
  options.log.info(`Running "${command} install" in ${options.project.folder}.`);
  const base = surroundings({ ...options, env: variablesLike(REGISTRY_VARIABLES) });
  await run({ ...base, command, args: ['install'] }).catch((error: unknown) => {
    if (codeOf(error) !== 'program-missing') throw error;
    throw new SkepError('program-missing', `${command} was not found. Install it, then try again.`);
  });
}
