import { z } from 'zod';

/** No token divides more finely, so amounts of any token compare exactly at this scale. */
export const FINEST_DECIMALS = 18;

/** Whole tokens as people write them. It stays text until it becomes an integer, and is never a float. */
export const amountSchema = z
  .string()
  .trim()
  .regex(/^\d{1,30}(\.\d{1,18})?$/, 'Write an amount such as 0.01, with at most 18 decimal places');

/** Whole tokens to the token's smallest unit. Digits finer than that unit are dropped. */
export function toUnits(amount: string, decimals: number = FINEST_DECIMALS): bigint {
  const [whole = '', fraction = ''] = amount.split('.');
  return BigInt(whole + fraction.slice(0, decimals).padEnd(decimals, '0'));
}

export function fromUnits(units: bigint, decimals: number): string {
  const one = 10n ** BigInt(decimals);
  const fraction = (units % one).toString().padStart(decimals, '0').replace(/0+$/, '');
  return fraction ? `${units / one}.${fraction}` : `${units / one}`;
}

export function exceeds(amount: string, limit: string): boolean {
  return toUnits(amount) > toUnits(limit);
}
