import { fork } from 'node:child_process';
import { entryPath } from '../base/package-path.ts';

/** Reads an entry, after storing `secret` in it if that is given. */
export interface KeychainRequest {
  account: string;
  secret?: string;
}

export type KeychainReply = { secret: string | null } | { error: string };

/** Long enough for someone to answer the system's own password prompt. */
const KEYCHAIN_TIMEOUT_MS = 120_000;

/** Asks from a child process, because a call to a hung keychain can be neither interrupted nor outlived. */
export function askKeychain(request: KeychainRequest, signal: AbortSignal): Promise<KeychainReply> {
  const child = fork(entryPath('identity/keychain'), {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    timeout: KEYCHAIN_TIMEOUT_MS,
    killSignal: 'SIGKILL',
    signal,
  });
  return new Promise<KeychainReply>((resolve) => {
    child.once('message', (reply: KeychainReply) => resolve(reply));
    child.on('error', (error) => resolve({ error: error.message }));
    child.once('exit', () => resolve({ error: 'it gave no answer' }));
    child.send(request);
  }).finally(() => child.kill('SIGKILL'));
}
