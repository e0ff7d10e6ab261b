import { z } from 'zod';
import type { Outgoing } from '../a2a/client/agent-client.ts';
import type { WireTask } from '../a2a/wire.ts';
import { SkepError } from '../base/errors.ts';
import { amountSchema } from './money.ts';
import type { Terms } from './protocol.ts';
import { addressSchema } from './settings.ts';

/** What the owner is asked to agree to. */
export const quoteSchema = z.object({
  url: z.string(),
  amount: amountSchema,
  token: z.string(),
  network: z.string(),
  test: z.boolean(),
  payTo: addressSchema,
});

export type Quote = z.infer<typeof quoteSchema>;

export interface Order {
  /** Names the task. Only one payment is ever outstanding or made under one key. */
  key: string;
  /** The most that may be paid, in whole tokens. */
  ceiling?: string;
  /** The ways to pay that the bid named. A quote must keep to one of them. */
  terms?: Terms[];
  /** Whether the caps may stand in for the owner. */
  unattended: boolean;
  /** The quote that the owner has agreed to. */
  approved?: Quote;
}

/** Nothing was signed. Repeat the purchase with the quote as `approved`. */
export class ApprovalNeeded extends SkepError<'approval-needed'> {
  override name = 'ApprovalNeeded';
  readonly quote: Quote;

  constructor(quote: Quote, reason: string) {
    super('approval-needed', `The agent asks for ${quote.amount} ${quote.token}, ${reason}.`);
    this.quote = quote;
  }
}

/** Wraps the `fetch` with which a client sends its requests. */
export type Through = (inner: typeof fetch) => typeof fetch;
export type Send<Result> = (through: Through) => Promise<Result>;

/** A message that is about to go to an agent, or the task that the agent made of it. */
export type Delivery = {
  /** The name, id or address by which the owner reaches the agent. */
  target: string;
  /** Where its messages are posted, and so where a payment went. */
  endpoint: string;
} & ({ message: Outgoing & { messageId: string } } | { task: WireTask });

/** What a round needs of a wallet. */
export interface Payer {
  /** Calls `send`, and if that is refused for want of payment, calls it again through a `fetch` that pays. */
  purchase<Result>(order: Order, send: Send<Result>): Promise<Result>;
  /** Stores the message, or the task as it now stands, if this agent was paid for the order. */
  keep(orderKey: string, delivery: Delivery): Promise<void>;
  /** The payment that was made for an order, or may yet be. */
  paymentFor(orderKey: string): Promise<{ id: string; state: string } | undefined>;
}
