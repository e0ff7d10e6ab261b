import { delimiter } from 'node:path';

/** What a program needs to find its tools, home, temporary folder and language. No credential is among them. */
const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|PATHEXT|COMSPEC|SYSTEMROOT|SYSTEMDRIVE|WINDIR|USERNAME|USERPROFILE|APPDATA|LOCALAPPDATA|PROGRAMFILES|PROCESSOR_ARCHITECTURE)$/i;

const LOGIN_SHELL_TIMEOUT_MS = 5_000;

/** This process's variables whose names match. */
export function variablesLike(pattern: RegExp): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value !== undefined && pattern.test(name) ? [[name, value]] : [],
    ),
  );
}

export function minimalEnvironment(): Record<string, string> {
  return variablesLike(INHERITED);
}

/** Runs a script on the runtime that Skep runs on, so it needs no `node` on PATH. Spread it into `launch`. */
export function nodeScript(
  script: string,
  args: string[] = [],
  env: Record<string, string> = {},
): { command: string; args: string[]; env: Record<string, string> } {
  return { command: process.execPath, args: [script, ...args], env: { ...env, ELECTRON_RUN_AS_NODE: '1' } };
}

/** An app opened from Finder or a launcher gets a short PATH. This puts the login shell's folders in front. */
export async function repairPath(): Promise<void> {
  const { shellPath } = await import('shell-path');
  const tooSlow = new Promise<string>((resolve) => setTimeout(resolve, LOGIN_SHELL_TIMEOUT_MS, '').unref());
  const folders = [await Promise.race([shellPath(), tooSlow]), process.env.PATH].join(delimiter);
  process.env.PATH = [...new Set(folders.split(delimiter).filter(Boolean))].join(delimiter);
}
