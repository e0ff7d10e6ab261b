import type { Payment, Sum } from '../storage/payment-store.ts';
import { fromUnits } from './money.ts';
import { type Network, caipOf } from './settings.ts';

/** An amount as people read it. */
export interface Money {
  amount: string;
  token: string;
  network: string;
}

export interface LedgerEntry extends Money {
  id: string;
  at: number;
  direction: Payment['direction'];
  /** `owed` is income that arrived, for work that has not been done. */
  status: 'paid' | 'owed' | 'unknown' | 'void';
  agent: string;
  payer: string;
  payee: string;
  transaction?: string;
  taskId?: string;
}

export function moneyOf({ amount, decimals, symbol, network }: Sum, networks: Network[]): Money {
  const name = networks.findLast((known) => caipOf(known) === network)?.name ?? network;
  return { amount: fromUnits(BigInt(amount), decimals), token: symbol, network: name };
}

export function entryOf(payment: Payment, networks: Network[], agentName?: string): LedgerEntry {
  const { id, direction, state, work, payer, payee } = payment;
  return {
    id,
    at: payment.created_at,
    direction,
    status: work === 'owed' ? 'owed' : state === 'claimed' ? 'unknown' : state,
    agent: agentName ?? payment.agent,
    ...moneyOf(payment, networks),
    payer,
    payee,
    transaction: payment.transaction_hash ?? undefined,
    taskId: payment.task_id ?? undefined,
  };
}

export async function toCsv(entries: LedgerEntry[]): Promise<string> {
  const { stringify } = await import('csv-stringify/sync');
  const rows = entries.map(({ at, taskId, ...entry }) => ({
    ...entry,
    time: new Date(at).toISOString(),
    task: taskId,
  }));
  return stringify(rows, {
    columns: [
      'time',
      'direction',
      'status',
      'amount',
      'token',
      'network',
      'agent',
      'task',
      'payer',
      'payee',
      'transaction',
    ],
    header: true,
    // Excel needs the mark to read UTF-8, and would run a name or a task id that looks like a formula.
    bom: true,
    escape_formulas: true,
  });
}
