import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { SkepError, codeOf } from '../main/base/errors.ts';
import { privateFolder } from '../main/bindu/private-folder.ts';
import { unlockInTerminal } from '../main/cli/passphrase.ts';
import type { Host } from '../main/host/host.ts';
import { serve } from '../main/host/serve.ts';
import { lockedMessage } from '../main/identity/vault.ts';
import type { Venue } from './venue.ts';

async function prepare({ vault, code }: Host): Promise<void> {
  code.guests.embedded = true;
  await unlockInTerminal(vault);
  const status = vault.status();
  if (status.needsNewPassphrase) throw new SkepError('no-key-storage', lockedMessage(status));
  if (!status.locked) return;
  const remedy = status.backend === 'keychain' ? 'Unlock the OS keychain' : 'Set SKEP_PASSPHRASE';
  throw new SkepError(
    'vault-locked',
    `Skep's keys are locked. ${remedy}, or start Skep and unlock them there.`,
  );
}

/** The owner's other agents stay stopped: this program was not asked to run them. */
async function open(home: string, env: NodeJS.ProcessEnv): Promise<Venue & AsyncDisposable> {
  const { host, ready } = await serve({ home, env, prepare, resume: false });
  return {
    ...(await host.code.guests.invite()),
    notes: [`Skep is not running, so this program hosts the agent. The panel is at ${ready.panel}`],
    [Symbol.asyncDispose]: () => host[Symbol.asyncDispose](),
  };
}

/** No key is ever stored in clear, so with nothing to protect one, it is made for this run alone. */
async function openTemporary(): Promise<Venue> {
  const { path } = await privateFolder();
  const remove = (): void => rmSync(path, { recursive: true, force: true });
  process.once('exit', remove);
  const venue = await open(path, { ...process.env, SKEP_PASSPHRASE: randomUUID() });
  venue.notes.push(
    `There is no OS keychain, so the agent's DID and tasks last only for this run. Set SKEP_PASSPHRASE to keep them. The skep command reaches it with SKEP_HOME=${path}`,
  );
  return {
    ...venue,
    async [Symbol.asyncDispose]() {
      await venue[Symbol.asyncDispose]();
      process.off('exit', remove);
      remove();
    },
  };
}

/** Runs a host inside this process, on the usual data folder, so that the agent is the same one either way. */
export function openOwnHost(home: string): Promise<Venue> {
  return open(home, process.env).catch((error: unknown) => {
    if (codeOf(error) !== 'no-key-storage') throw error;
    return openTemporary();
  });
}
