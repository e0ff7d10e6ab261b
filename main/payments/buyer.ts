import type { PaymentRequirements } from '@x402/core/types';
import type { LocalAccount } from 'viem';
import { SkepError } from '../base/errors.ts';
import { KeyedLock, type Lock } from '../base/keyed-lock.ts';
import type { Payment } from '../storage/payment-store.ts';
import { type Demand, chooseTerms, isWithin, readDemand } from './demand.ts';
import { type Ledger, newPayment } from './ledger.ts';
import { exceeds, fromUnits, toUnits } from './money.ts';
import {
  ApprovalNeeded,
  type Delivery,
  type Order,
  type Payer,
  type Quote,
  type Send,
  type Through,
} from './order.ts';
import { PAYMENT_HEADERS, authorizationSchema } from './protocol.ts';
import { type Network, type PaymentSettings, caipOf, findNetwork } from './settings.ts';

const DAY_MS = 24 * 60 * 60_000;
/** Whatever a seller asks for, an unused authorisation frees its share of the cap after this long. */
const LONGEST_VALIDITY_SECONDS = 600;

/** Runs `send`, and returns what the agent demands if it answers 402. */
async function attempt<Result>(
  send: Send<Result>,
  payment?: Payment,
): Promise<{ result: Result } | { demand: Demand }> {
  let demand: Demand | undefined;
  const through: Through = (inner) => async (input, init) => {
    const url = input instanceof Request ? input.url : new URL(input).href;
    const header = init?.method === 'POST' && url === payment?.agent && payment.header;
    const headers = new Headers(init?.headers);
    if (header) for (const name of PAYMENT_HEADERS) headers.set(name, header);
    // The authorisation goes to the address that quoted, and no further.
    const response = await inner(input, header ? { ...init, headers, redirect: 'error' } : init);
    if (response.status !== 402) return response;
    demand = await readDemand(url, response);
    throw new SkepError('payment-required', 'The agent asks for payment.');
  };
  try {
    return { result: await send(through) };
  } catch (error) {
    if (demand) return { demand };
    throw error;
  }
}

/** Pays agents from one wallet, within the owner's consent. */
export class Buyer implements Payer {
  readonly #ledger: Ledger;
  readonly #account: () => Promise<LocalAccount>;
  readonly #lock: Lock;

  constructor(ledger: Ledger, account: () => Promise<LocalAccount>, lock: Lock = new KeyedLock()) {
    this.#lock = lock;
    this.#ledger = ledger;
    this.#account = account;
  }

  async purchase<Result>(order: Order, send: Send<Result>): Promise<Result> {
    const unpaid = await attempt(send);
    if ('result' in unpaid) return unpaid.result;
    const earlier = await this.paymentFor(order.key);
    if (earlier?.state === 'unknown') await this.#ledger.reconcile(earlier);
    const payment = await this.#lock.run('wallet', () => this.#authorize(order, unpaid.demand));
    // Only the chain says whether money moved: a seller that refuses still holds a good authorisation.
    const paid = await attempt(send, payment).finally(() => this.#ledger.reconcile(payment));
    if ('result' in paid) return paid.result;
    throw new SkepError('payment-refused', `The agent refused the payment: ${paid.demand.reason}`);
  }

  async keep(orderKey: string, { endpoint, ...kept }: Delivery): Promise<void> {
    const payment = await this.paymentFor(orderKey);
    if (!payment?.agent.startsWith(new URL(endpoint).href)) return;
    const { purchases } = this.#ledger;
    await ('task' in kept ? purchases.put(payment.id, kept) : purchases.putUnanswered(payment.id, kept));
  }

  async paymentFor(orderKey: string): Promise<Payment | undefined> {
    const payments = await this.#ledger.store.find({ order_key: orderKey });
    return payments.find(({ direction, state }) => direction === 'spending' && state !== 'void');
  }

  /** In the token's smallest unit, over the last 24 hours, counting payments whose outcome is unknown. */
  async spentToday(network: Network): Promise<bigint> {
    const match = {
      direction: 'spending',
      network: caipOf(network),
      asset: network.token.address.toLowerCase(),
    } as const;
    const payments = await this.#ledger.store.find(match, Date.now() - DAY_MS);
    return payments.reduce((sum, { state, amount }) => (state === 'void' ? sum : sum + BigInt(amount)), 0n);
  }

  /** The payment is stored, and so counts against the caps, before its signature leaves this process. */
  async #authorize(order: Order, demand: Demand): Promise<Payment> {
    const earlier = await this.paymentFor(order.key);
    if (earlier?.header && earlier.agent === demand.url) return earlier;
    if (earlier) {
      throw new SkepError(
        'already-paid',
        `A payment for this task has already gone to ${earlier.agent}. See the ledger.`,
      );
    }
    const settings = await this.#ledger.settings.get();
    const network = findNetwork(settings, settings.network);
    const { requirements, quote } = chooseTerms(demand, network);
    if (order.ceiling !== undefined && exceeds(quote.amount, order.ceiling)) {
      throw new SkepError(
        'above-bid',
        `The agent asks for ${quote.amount} ${quote.token}, above the ${order.ceiling} that was agreed. Nothing was paid; collect bids again.`,
      );
    }
    if (order.terms?.some((terms) => isWithin(requirements, terms)) === false) {
      throw new SkepError(
        'unlike-bid',
        "The agent's quote differs from its bid in network, token, payee or amount. Nothing was paid; collect bids again.",
      );
    }
    const account = await this.#account();
    if (!isApproved(quote, order)) {
      const objection = order.unattended
        ? await this.#objection(quote, settings, network)
        : 'which needs your approval';
      if (objection) throw new ApprovalNeeded(quote, objection);
    }
    const { header, authorization } = await sign(account, network, requirements);
    const particulars = {
      direction: 'spending',
      state: 'unknown',
      agent: demand.url,
      order_key: order.key,
      header,
    } as const;
    const payment = newPayment(network, authorizationSchema.parse(authorization), particulars);
    await this.#ledger.store.add(payment);
    return payment;
  }

  async #objection(
    { amount }: Quote,
    { caps }: PaymentSettings,
    network: Network,
  ): Promise<string | undefined> {
    if (!caps) return 'and paying unattended needs caps. Set them with `skep wallet caps`';
    if (exceeds(amount, caps.perRequest))
      return `above the cap of ${caps.perRequest} a request. Approve it, or raise the cap`;
    const { decimals } = network.token;
    const total = fromUnits((await this.spentToday(network)) + toUnits(amount, decimals), decimals);
    return exceeds(total, caps.perDay)
      ? `which would pass the cap of ${caps.perDay} a day. Approve it, or raise the cap`
      : undefined;
  }
}

function isApproved(quote: Quote, { approved }: Order): boolean {
  return (Object.keys(quote) as (keyof Quote)[]).every((field) => approved?.[field] === quote[field]);
}

async function sign(
  account: LocalAccount,
  { token }: Network,
  accepted: PaymentRequirements,
): Promise<{ header: string; authorization: unknown }> {
  const { ExactEvmScheme } = await import('@x402/evm/exact/client');
  const { encodePaymentSignatureHeader } = await import('@x402/core/http');
  // The seller's `extra` could ask for another kind of signature, so ours replaces it.
  const { payload } = await new ExactEvmScheme(account).createPaymentPayload(2, {
    ...accepted,
    maxTimeoutSeconds: Math.min(accepted.maxTimeoutSeconds, LONGEST_VALIDITY_SECONDS),
    extra: { name: token.name, version: token.version },
  });
  return {
    header: encodePaymentSignatureHeader({ x402Version: 2, accepted, payload }),
    authorization: payload.authorization,
  };
}
