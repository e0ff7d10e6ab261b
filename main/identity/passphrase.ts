import { SkepError } from '../base/errors.ts';

const MIN_LENGTH = 8;

/** Why a newly chosen passphrase will not do, or nothing if it will. */
export function passphraseFault(passphrase: string): string | undefined {
  if ([...passphrase].length >= MIN_LENGTH) return undefined;
  return `That passphrase is too short. Use at least ${MIN_LENGTH} characters.`;
}

export function checkNewPassphrase(passphrase: string): void {
  const fault = passphraseFault(passphrase);
  if (fault) throw new SkepError('weak-passphrase', fault);
}
