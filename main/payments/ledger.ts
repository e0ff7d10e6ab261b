import { v7 as timeOrderedUuid } from 'uuid';
import type { Outgoing } from '../a2a/client/agent-client.ts';
import type { WireTask } from '../a2a/wire.ts';
import { messageOf } from '../base/errors.ts';
import { KeyedLock, type Lock } from '../base/keyed-lock.ts';
import { Listeners } from '../base/listeners.ts';
import type { Log } from '../base/log.ts';
import type { Database } from '../storage/database.ts';
import { type Payment, PaymentStore } from '../storage/payment-store.ts';
import { PurchaseStore } from '../storage/purchase-store.ts';
import { type Setting, setting } from '../storage/settings-store.ts';
import type { Authorization } from './protocol.ts';
import {
  type Network,
  type PaymentSettings,
  caipOf,
  findNetwork,
  paymentSettingsSchema,
} from './settings.ts';

const RECONCILE_EVERY_MS = 15_000;

type Particulars = Pick<Payment, 'direction' | 'state' | 'agent' | 'order_key'> & Partial<Payment>;

export function newPayment(
  network: Network,
  authorization: Authorization,
  particulars: Particulars,
): Payment {
  return {
    id: timeOrderedUuid(),
    network: caipOf(network),
    asset: network.token.address.toLowerCase(),
    symbol: network.token.symbol,
    decimals: network.token.decimals,
    amount: BigInt(authorization.value).toString(),
    payer: authorization.from.toLowerCase(),
    payee: authorization.to.toLowerCase(),
    nonce: authorization.nonce.toLowerCase(),
    expires_at: Number(authorization.validBefore) * 1000,
    transaction_hash: null,
    header: null,
    caller_id: null,
    task_id: null,
    work: null,
    created_at: Date.now(),
    ...particulars,
  };
}

/** Every payment in and out. It asks the chain about those whose outcome is unknown, until it knows. */
export class Ledger {
  readonly changed = new Listeners<[]>();
  readonly store: PaymentStore;
  readonly purchases: PurchaseStore<WireTask, Outgoing>;
  readonly settings: Setting<PaymentSettings>;
  /** The ids of payments that a request is settling right now, and will record itself. */
  readonly settling = new Set<string>();
  readonly #log: Log;
  readonly #lock: Lock;
  #timer?: NodeJS.Timeout;
  #closed = false;

  constructor(database: Database, log: Log, lock: Lock = new KeyedLock()) {
    this.#lock = lock;
    this.store = new PaymentStore(database, () => this.changed.notify());
    this.purchases = new PurchaseStore(database);
    this.settings = setting(database, 'payments', paymentSettingsSchema);
    this.#log = log;
  }

  /** Call this before any payment is taken: a claim made before `crashedBefore` was left by a crash. */
  async start(crashedBefore?: number): Promise<void> {
    await this.store.dropClaims({}, crashedBefore);
    this.#reconcileIn(0);
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  /** Caps that were set for one chain and token, perhaps worthless, never carry over to another. */
  configure(change: (settings: PaymentSettings) => PaymentSettings): Promise<void> {
    const currencyOf = (settings: PaymentSettings): string => {
      const { chainId, token } = findNetwork(settings, settings.network);
      return `${chainId} ${token.address.toLowerCase()} ${token.decimals}`;
    };
    return this.#lock.run('payment settings', async () => {
      const before = await this.settings.get();
      const after = change(before);
      await this.settings.set(
        currencyOf(after) === currencyOf(before) ? after : { ...after, caps: undefined },
      );
    });
  }

  async reconcileAll(): Promise<void> {
    for (const payment of await this.store.find({ state: 'unknown' })) {
      if (!this.#closed && !this.settling.has(payment.id)) await this.reconcile(payment);
    }
  }

  /** Records what the chain says, and returns the payment as it then stands. Income that arrived is owed its work. */
  async reconcile(payment: Payment): Promise<Payment> {
    const { id, direction } = payment;
    try {
      const { readOutcome } = await import('./chain.ts');
      const outcome = await readOutcome(findNetwork(await this.settings.get(), payment.network), payment);
      if (outcome.state === 'unknown') return payment;
      const paid = outcome.state === 'paid' && {
        transaction_hash: outcome.transaction,
        work: direction === 'income' ? ('owed' as const) : null,
      };
      await this.store.update({ id, state: 'unknown' }, { state: outcome.state, header: null, ...paid });
      return (await this.store.find({ id }))[0] ?? payment;
    } catch (error) {
      if (!this.#closed) this.#log.warn(`The outcome of payment ${id} is still unknown. ${messageOf(error)}`);
      return payment;
    }
  }

  #reconcileIn(delayMs: number): void {
    if (this.#closed) return;
    this.#timer = setTimeout(() => {
      this.reconcileAll()
        .catch((error: unknown) => this.#log.warn(`Cannot read the ledger: ${messageOf(error)}`))
        .finally(() => this.#reconcileIn(RECONCILE_EVERY_MS));
    }, delayMs).unref();
  }
}
