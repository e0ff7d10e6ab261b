import type { Kysely } from 'kysely';
import type { Database } from './database.ts';

interface Row {
  payment_id: string;
  target: string;
  task_id: string;
  task: string;
}

/** The task that a payment bought, as it was last seen, and the agent that has it. */
export interface Purchase<Task> {
  target: string;
  task: Task;
}

export class PurchaseStore<Task extends { id: string }> {
  readonly #tables: Kysely<{ purchases: Row }>;

  constructor(database: Database) {
    this.#tables = database.$extendTables<{ purchases: Row }>();
  }

  async put(paymentId: string, { target, task }: Purchase<Task>): Promise<void> {
    const row = { target, task_id: task.id, task: JSON.stringify(task) };
    await this.#tables
      .insertInto('purchases')
      .values({ payment_id: paymentId, ...row })
      .onConflict((conflict) => conflict.column('payment_id').doUpdateSet(row))
      .execute();
  }

  /** Does nothing for a task that was not bought. */
  async refresh({ target, task }: Purchase<Task>): Promise<void> {
    await this.#tables
      .updateTable('purchases')
      .set({ task: JSON.stringify(task) })
      .where((where) => where.and({ task_id: task.id, target }))
      .execute();
  }

  async find(paymentId: string): Promise<Purchase<Task> | undefined> {
    const row = await this.#tables
      .selectFrom('purchases')
      .select(['target', 'task'])
      .where('payment_id', '=', paymentId)
      .executeTakeFirst();
    return row && { target: row.target, task: JSON.parse(row.task) as Task };
  }
}
