import { join } from 'node:path';
import type { z } from 'zod';
import { type ClientOptions, connectAgent } from '../main/a2a/client/agent-client.ts';
import { parseParams } from '../main/a2a/errors.ts';
import { createLog } from '../main/base/log.ts';
import { bidRequestSchema } from '../main/negotiation/request.ts';
import { Round } from '../main/negotiation/round.ts';
import { Buyer, type Through } from '../main/payments/buyer.ts';
import { Ledger } from '../main/payments/ledger.ts';
import { paymentSettingsSchema } from '../main/payments/settings.ts';
import { accountOf } from '../main/payments/wallet.ts';
import { lockFolder } from '../main/host/folder-lock.ts';
import { openDatabase } from '../main/storage/database.ts';

export type { RankedBid } from '../main/negotiation/rank.ts';
export type { Award, Round } from '../main/negotiation/round.ts';
export type { Quote } from '../main/payments/demand.ts';

export interface NegotiateOptions {
  /** Addresses, with credentials for agents that want them. */
  agents: (string | ({ url: string } & Pick<ClientOptions, 'credentials' | 'pinnedKey'>))[];
  /** How long to wait for bids. */
  deadlineMs?: number;
}

/** Asks agents for bids at once. The round ranks them, and awards the task. */
export async function negotiate(
  request: z.input<typeof bidRequestSchema>,
  { agents, deadlineMs }: NegotiateOptions,
): Promise<Round> {
  const candidates = agents
    .map((agent) => (typeof agent === 'string' ? { url: agent } : agent))
    .map(({ url, ...options }) => ({
      name: url,
      url,
      connect: (through?: Through) => connectAgent(url, { ...options, fetch: through?.(fetch) }),
    }));
  return Round.open(candidates, parseParams(bidRequestSchema, request), deadlineMs);
}

export type BuyerOptions = NonNullable<z.input<typeof paymentSettingsSchema>> & {
  privateKey: string;
  /** Holds the ledger, which keeps the daily cap across runs. One process uses it at a time. */
  folder: string;
};

/** What `round.award({ buyer })` pays with. The key is held in memory only. */
export async function openBuyer({
  privateKey,
  folder,
  ...settings
}: BuyerOptions): Promise<Buyer & AsyncDisposable> {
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
