import { buffer } from 'node:stream/consumers';
import { SkepError, codeOf } from '../base/errors.ts';
import { decodeText } from '../base/text.ts';
import { passphraseFault } from '../identity/passphrase.ts';
import type { Vault } from '../identity/vault.ts';

const ATTEMPTS = 3;

async function prompt(message: string, fault: (answer: string) => string | undefined): Promise<string> {
  const { default: password } = await import('@inquirer/password');
  return password({ message, validate: (answer) => fault(answer) ?? true }, { output: process.stderr });
}

/** Asks in the terminal, twice for a new one. With no terminal, takes the first line of standard input. */
export async function askPassphrase(purpose: string, { isNew = false } = {}): Promise<string> {
  if (!process.stdin.isTTY) {
    const [line] = decodeText(await buffer(process.stdin)).split('\n');
    if (line) return line;
    throw new SkepError('no-passphrase', 'A passphrase is needed. Run this in a terminal, or pipe one in.');
  }
  if (!isNew)
    return prompt(`Passphrase ${purpose}:`, (answer) => (answer ? undefined : 'Type the passphrase.'));
  const chosen = await prompt(`New passphrase ${purpose}:`, passphraseFault);
  return prompt('The same again:', (answer) => (answer === chosen ? undefined : 'The two differ.'));
}

export const VAULT_PURPOSE = "for Skep's keys";

/** Does nothing unless the vault waits for a passphrase and there is a terminal to ask in. */
export async function unlockInTerminal(vault: Vault): Promise<void> {
  const { locked, backend, needsNewPassphrase } = vault.status();
  if (!locked || backend !== 'passphrase' || !process.stdin.isTTY) return;
  if (needsNewPassphrase)
    console.error('No OS keychain is available, so a passphrase will protect the keys.');
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await vault.unlock(await askPassphrase(VAULT_PURPOSE, { isNew: needsNewPassphrase }));
    } catch (error) {
      if (codeOf(error) !== 'wrong-passphrase' || attempt === ATTEMPTS) throw error;
      console.error('That is not the passphrase.');
    }
  }
}
