import { createHash, randomUUID } from 'node:crypto';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { Payment, WorkState } from '../storage/payment-store.ts';
import type { TaskEngine } from '../tasks/engine.ts';
import { type Message, type Metadata, type Task, isFinal } from '../tasks/task.ts';
import { settle, verify } from './facilitator.ts';
import { type Ledger, newPayment } from './ledger.ts';
import { type Offer, PaymentError, type Tender, readTender, unpaid } from './offer.ts';

const STATUS_KEY = 'x402.payment.status';

export interface Receipt {
  success: true;
  transaction: string;
  network: `${string}:${string}`;
  payer: string;
  amount: string;
}

export function receiptOf({ transaction_hash, network, payer, amount }: Payment): Receipt {
  return {
    success: true,
    transaction: transaction_hash ?? '',
    network: network as Receipt['network'],
    payer,
    amount,
  };
}

/** Under the keys of the A2A x402 extension, which Bindu uses too. */
export function receiptMetadata(payment: Payment): Metadata {
  return { [STATUS_KEY]: 'payment-completed', 'x402.payment.receipts': [receiptOf(payment)] };
}

/** A task that is cancelled once it has begun has used the work that was bought. */
function workOf(task: Task | undefined): WorkState {
  if (task && !isFinal(task.state)) return 'running';
  return task?.state === 'completed' || (task?.state === 'canceled' && task.attempt > 0)
    ? 'delivered'
    : 'owed';
}

function outcomeUnknown(): PaymentError {
  return new PaymentError(
    'payment-unknown',
    'The outcome of the payment is unknown. Do not pay again: send the same message later, and it runs if the money arrived.',
  );
}

export interface TillOptions {
  agentId: string;
  engine: TaskEngine;
  ledger: Ledger;
  log: Log;
  /** Other hosts take the agent's payments too. */
  shared?: boolean;
}

/** Takes one agent's payments, and keeps track of the work that each is owed. */
export class Till {
  readonly #options: TillOptions;
  /** The tasks that the last audit found paid for and not stored. */
  #missing = new Set<string | undefined>();

  /** Call this before the agent takes requests. The till then lives as long as the engine. */
  static async open(options: TillOptions): Promise<Till> {
    const { agentId, engine, ledger, log } = options;
    const till = new Till(options);
    engine.events.add((task) => {
      if (!isFinal(task.state) || !(STATUS_KEY in task.metadata)) return;
      const match = { work: 'running', task_id: task.id, caller_id: task.callerId, agent: agentId } as const;
      ledger.store
        .update(match, { work: workOf(task) })
        .catch((error: unknown) =>
          log.error(`Cannot record the end of paid task ${task.id}: ${messageOf(error)}`),
        );
    });
    await till.audit();
    return till;
  }

  private constructor(options: TillOptions) {
    this.#options = options;
  }

  /** A crash may have come between a payment and its task, or between a task's end and the note of it. */
  async audit(): Promise<void> {
    const { agentId, ledger, shared } = this.#options;
    const missedBefore = this.#missing;
    this.#missing = new Set();
    for (const payment of await ledger.store.find({ work: 'running', agent: agentId })) {
      const { id } = payment;
      const task_id = payment.task_id ?? undefined;
      const task = await this.#taskOf(payment);
      // Another host may be about to store the task, so there it has to be missing twice.
      if (!task && shared && !missedBefore.has(task_id)) this.#missing.add(task_id);
      else if (workOf(task) !== 'running')
        await ledger.store.update(
          { id, task_id, work: 'running' },
          { work: workOf(task), task_id: task?.id ?? null },
        );
    }
  }

  /** Returns the payment that covers a new task, or throws. Work that is owed comes before any new payment. */
  async charge(task: Task, message: Message, offers: Offer[], header: string | undefined): Promise<Payment> {
    const { agentId } = this.#options;
    // A settled authorisation is public on the chain, so the right to owed work rests on the caller and the message.
    const orderKey = createHash('sha256')
      .update(JSON.stringify([agentId, task.callerId, message.parts]))
      .digest('hex');
    const credit = await this.#takeCredit(orderKey, task);
    if (credit) return credit;
    if (!header) throw unpaid('This agent charges for its work. Pay the quote and send the message again.');
    return this.#collect(await readTender(header, offers), orderKey, task);
  }

  /** The task that a payment covered was never stored, so its work is owed. */
  async release({ id, task_id }: Payment, task: Task): Promise<void> {
    const earlierTask = task_id === task.id ? null : task_id;
    await this.#options.ledger.store.update(
      { id, work: 'running', task_id: task.id },
      { work: 'owed', task_id: earlierTask },
    );
  }

  /** Runs a paid task that failed once more, for the same caller. */
  async runAgain(payment: Payment): Promise<Task> {
    const { engine } = this.#options;
    const notOwed = new SkepError(
      'not-owed',
      'No work is owed for this payment any more. Refresh the ledger.',
    );
    const failed = await this.#taskOf(payment);
    const [message] = failed?.history ?? [];
    if (!failed || !message) {
      throw new SkepError(
        'message-missing',
        'The paid message is not stored. It runs free when its caller sends it again.',
      );
    }
    const task = await engine.submit({
      callerId: failed.callerId,
      contextId: failed.contextId,
      message: { ...message, messageId: randomUUID() },
      admit: async (fresh, undo) => {
        if (!(await this.#assign(payment, fresh))) throw notOwed;
        undo.defer(() => this.release(payment, fresh));
        return receiptMetadata(payment);
      },
    });
    await engine.note(failed.callerId, failed.id, { 'x402.payment.rerun': task.id });
    return task;
  }

  async #takeCredit(orderKey: string, task: Task): Promise<Payment | undefined> {
    const { ledger } = this.#options;
    let inDoubt = false;
    for (const stored of await ledger.store.unredeemed(orderKey)) {
      if (ledger.settling.has(stored.id)) continue;
      const payment = stored.state === 'unknown' ? await ledger.reconcile(stored) : stored;
      if (await this.#assign(payment, task)) return payment;
      inDoubt ||= payment.state === 'unknown';
    }
    if (inDoubt) throw outcomeUnknown();
    return undefined;
  }

  async #collect(tender: Tender, orderKey: string, task: Task): Promise<Payment> {
    const { agentId, ledger, log } = this.#options;
    const payment = newPayment(tender.network, tender.authorization, {
      direction: 'income',
      state: 'claimed',
      agent: agentId,
      order_key: orderKey,
      caller_id: task.callerId,
    });
    const { id } = payment;
    // A facilitator verifies an authorisation any number of times until it is settled.
    if (!(await ledger.store.add(payment)))
      throw unpaid('This authorisation has already been used. Sign a new one.');
    ledger.settling.add(id);
    try {
      await verify(tender, log);
      if (!(await ledger.store.update({ id, state: 'claimed' }, { state: 'unknown' }))) {
        throw unpaid('The payment was interrupted, and nothing was charged. Send it again.');
      }
      const transaction = await settle(tender, log);
      if (transaction !== undefined) {
        const change = {
          state: 'paid',
          transaction_hash: transaction,
          work: 'running',
          task_id: task.id,
        } as const;
        if (await ledger.store.update({ id, state: 'unknown' }, change)) return { ...payment, ...change };
      }
      const reconciled = await ledger.reconcile(payment);
      if (await this.#assign(reconciled, task)) return reconciled;
      throw reconciled.state === 'void'
        ? unpaid('The payment did not go through. Sign a new one.')
        : outcomeUnknown();
    } finally {
      ledger.settling.delete(id);
      await ledger.store.dropClaims({ id });
    }
  }

  #assign({ id }: Payment, task: Task): Promise<boolean> {
    return this.#options.ledger.store.update({ id, work: 'owed' }, { work: 'running', task_id: task.id });
  }

  async #taskOf({ caller_id, task_id }: Payment): Promise<Task | undefined> {
    if (caller_id === null || task_id === null) return undefined;
    return this.#options.engine.get(caller_id, task_id).catch((error: unknown) => {
      if (codeOf(error) !== 'task-not-found') throw error;
      return undefined;
    });
  }
}
