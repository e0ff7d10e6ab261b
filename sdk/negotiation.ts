// What these functions need loads when they are called, so that importing the SDK stays light.
import type { z } from 'zod';
import type { Credentials } from '../main/a2a/client/line.ts';
import type { bidRequestSchema } from '../main/negotiation/request.ts';
import type { Round } from '../main/negotiation/round.ts';
import type { Payer, Through } from '../main/payments/order.ts';
import type { paymentSettingsSchema } from '../main/payments/settings.ts';

export type { RankedBid } from '../main/negotiation/rank.ts';
export type { Award, Round } from '../main/negotiation/round.ts';
export type { Quote } from '../main/payments/order.ts';

export type BidRequest = z.input<typeof bidRequestSchema>;

export interface NegotiateOptions {
  /** Addresses, with credentials for agents that want them. */
  agents: (string | { url: string; credentials?: Credentials; pinnedKey?: string })[];
  /** How long to wait for bids. */
  deadlineMs?: number;
}

/** Asks agents for bids at once. The round ranks them, and awards the task. */
export async function negotiate(
  request: BidRequest,
  { agents, deadlineMs }: NegotiateOptions,
): Promise<Round> {
  const { connectAgent } = await import('../main/a2a/client/agent-client.ts');
  const { parseParams } = await import('../main/a2a/errors.ts');
  const { bidRequestSchema } = await import('../main/negotiation/request.ts');
  const { Round } = await import('../main/negotiation/round.ts');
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
}: BuyerOptions): Promise<Payer & AsyncDisposable> {
  const { openFolderBuyer } = await import('./folder-buyer.ts');
  return openFolderBuyer(folder, privateKey, settings);
}
