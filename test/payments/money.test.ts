import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { amountSchema, exceeds, fromUnits, toUnits } from '../../main/payments/money.ts';

test('an amount survives being written out and read back', () => {
  fc.assert(
    fc.property(fc.bigInt(0n, 10n ** 29n), fc.integer({ min: 0, max: 18 }), (units, decimals) => {
      expect(toUnits(amountSchema.parse(fromUnits(units, decimals)), decimals)).toBe(units);
    }),
  );
});

test('amounts are exact where floats are not', () => {
  expect(toUnits('1.005', 6)).toBe(1_005_000n);
  expect(fromUnits(toUnits('0.1', 6) + toUnits('0.2', 6), 6)).toBe('0.3');
  expect(exceeds('9007199254740993', '9007199254740992')).toBe(true);
  expect(exceeds('0.10', '0.1')).toBe(false);
});

test.for(['', '-1', '1e3', '1,5', '.5', '0x10', `0.${'1'.repeat(19)}`])('"%s" is not an amount', (text) => {
  expect(amountSchema.safeParse(text).success).toBe(false);
});
