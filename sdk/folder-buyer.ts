import { join } from 'node:path';
import { parseParams } from '../main/a2a/errors.ts';
import { createLog } from '../main/base/log.ts';
import { lockFolder } from '../main/host/folder-lock.ts';
import { Buyer } from '../main/payments/buyer.ts';
import { Ledger } from '../main/payments/ledger.ts';
import type { Payer } from '../main/payments/order.ts';
import { paymentSettingsSchema } from '../main/payments/settings.ts';
import { accountOf } from '../main/payments/wallet.ts';
import { openDatabase } from '../main/storage/database.ts';

/** A buyer with a ledger of its own, for a program that runs without a host. */
export async function openFolderBuyer(
  folder: string,
  privateKey: string,
  settings: unknown,
): Promise<Payer & AsyncDisposable> {
  const account = await accountOf(privateKey);
  await using opening = new AsyncDisposableStack();
  opening.use(lockFolder(folder));
  const database = opening.adopt(await openDatabase(join(folder, 'payments.db')), (open) => open.destroy());
  const log = createLog((_, text) => process.emitWarning(text));
  const ledger = opening.adopt(new Ledger(database, log), (open) => open.close());
  await ledger.settings.set(parseParams(paymentSettingsSchema, settings));
  await ledger.start();
  const resources = opening.move();
  const buyer = new Buyer(ledger, () => Promise.resolve(account));
  return Object.assign(buyer, { [Symbol.asyncDispose]: () => resources.disposeAsync() });
}
