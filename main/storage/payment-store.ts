import type { Kysely, Selectable } from 'kysely';
import type { Database } from './database.ts';

/**
 * `claimed`: the nonce is ours, and no money can have moved.
 * `unknown`: committed before anything can move money, so that a crash leaves the truth behind.
 * `paid` and `void` are final.
 */
type PaymentState = 'claimed' | 'unknown' | 'paid' | 'void';

/** What has become of the work that income paid for. */
export type WorkState = 'owed' | 'running' | 'delivered';

/** One signed authorisation to move tokens. Addresses and the nonce are in lower case. */
export interface Payment {
  id: string;
  direction: 'income' | 'spending';
  state: PaymentState;
  /** For income, the id of the agent that earns it. For spending, the URL of the agent that is paid. */
  agent: string;
  /** A CAIP-2 id, such as `eip155:84532`. */
  network: string;
  asset: string;
  symbol: string;
  decimals: number;
  /** An integer count of the token's smallest unit. */
  amount: string;
  payer: string;
  payee: string;
  nonce: string;
  expires_at: number;
  transaction_hash: string | null;
  /** Names the work that is bought, so that it is not paid for twice. */
  order_key: string;
  /** Spending only: the signed authorisation, kept while it can still be presented again. */
  header: string | null;
  caller_id: string | null;
  task_id: string | null;
  work: WorkState | null;
  created_at: number;
}

type Change = Partial<Pick<Payment, 'state' | 'transaction_hash' | 'header' | 'task_id' | 'work'>>;
type Match = { [Column in keyof Payment]?: NonNullable<Payment[Column]> };
export type Sum = Pick<Payment, 'direction' | 'network' | 'asset' | 'symbol' | 'decimals' | 'amount'>;

/** PostgreSQL returns a bigint as text. */
function paymentOf(row: Selectable<Payment>): Payment {
  return { ...row, expires_at: Number(row.expires_at), created_at: Number(row.created_at) };
}

export class PaymentStore {
  readonly #tables: Kysely<{ payments: Payment }>;
  readonly #onChange: () => void;

  constructor(database: Database, onChange: () => void) {
    this.#tables = database.$extendTables<{ payments: Payment }>();
    this.#onChange = onChange;
  }

  /** False when the payment's nonce is already taken. */
  async add(payment: Payment): Promise<boolean> {
    const { numInsertedOrUpdatedRows } = await this.#tables
      .insertInto('payments')
      .values(payment)
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    return this.#changed(numInsertedOrUpdatedRows);
  }

  /** Changes the payments that still match, so of two racing changes only one succeeds. */
  async update(match: Match, change: Change): Promise<boolean> {
    const { numUpdatedRows } = await this.#tables
      .updateTable('payments')
      .set(change)
      .where((where) => where.and(match))
      .executeTakeFirstOrThrow();
    return this.#changed(numUpdatedRows);
  }

  /** Frees the nonces of claims that came to nothing. */
  async dropClaims(match: Match, before = Number.MAX_SAFE_INTEGER): Promise<void> {
    await this.#tables
      .deleteFrom('payments')
      .where((where) => where.and({ ...match, state: 'claimed' }))
      .where('created_at', '<', before)
      .execute();
  }

  /** Oldest first. */
  async find(match: Match, since = 0): Promise<Payment[]> {
    const rows = await this.#tables
      .selectFrom('payments')
      .selectAll()
      .where((where) => where.and(match))
      .where('created_at', '>=', since)
      .orderBy('id')
      .execute();
    return rows.map(paymentOf);
  }

  /** An order's payments that are owed work, or may turn out to be. */
  async unredeemed(orderKey: string): Promise<Payment[]> {
    const rows = await this.#tables
      .selectFrom('payments')
      .selectAll()
      .where('order_key', '=', orderKey)
      .where((where) => where.or({ work: 'owed', state: 'unknown' }))
      .execute();
    return rows.map(paymentOf);
  }

  /** Newest first. Ids rise with time. */
  async page(match: Match, limit: number, beforeId?: string): Promise<Payment[]> {
    let query = this.#tables
      .selectFrom('payments')
      .selectAll()
      .where((where) => where.and(match))
      .where('state', '!=', 'claimed');
    if (beforeId) query = query.where('id', '<', beforeId);
    return (await query.orderBy('id', 'desc').limit(limit).execute()).map(paymentOf);
  }

  /** The matching payments, added up for each direction and token. */
  async sums(match: Match): Promise<Sum[]> {
    const columns = ['direction', 'network', 'asset', 'symbol', 'decimals', 'amount'] as const;
    const rows = await this.#tables
      .selectFrom('payments')
      .select(columns)
      .select(({ fn }) => fn.countAll<number>().as('count'))
      .where((where) => where.and(match))
      .groupBy(columns)
      .execute();
    const sums = new Map<string, Sum>();
    for (const { count, ...row } of rows) {
      const key = `${row.direction} ${row.network} ${row.asset}`;
      const amount = BigInt(sums.get(key)?.amount ?? 0) + BigInt(row.amount) * BigInt(count);
      sums.set(key, { ...row, amount: amount.toString() });
    }
    return [...sums.values()];
  }

  #changed(rows: bigint | undefined): boolean {
    if (rows) this.#onChange();
    return Boolean(rows);
  }
}
