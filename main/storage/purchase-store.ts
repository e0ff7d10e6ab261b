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

/** The message that a payment went with, while the agent has not yet answered it. */
export interface Unanswered<Message> {
  target: string;
  message: Message;
}

/** In the row of an unanswered message, which `task` then holds. */
const NO_TASK = '';

export class PurchaseStore<Task extends { id: string }, Message> {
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

  /** Does nothing once a task is stored. */
  async putUnanswered(paymentId: string, { target, message }: Unanswered<Message>): Promise<void> {
    await this.#tables
      .insertInto('purchases')
      .values({ payment_id: paymentId, target, task_id: NO_TASK, task: JSON.stringify(message) })
      .onConflict((conflict) => conflict.doNothing())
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

  async find(paymentId: string): Promise<Purchase<Task> | Unanswered<Message> | undefined> {
    const row = await this.#tables
      .selectFrom('purchases')
      .select(['target', 'task_id', 'task'])
      .where('payment_id', '=', paymentId)
      .executeTakeFirst();
    if (row?.task_id === NO_TASK) return { target: row.target, message: JSON.parse(row.task) as Message };
    return row && { target: row.target, task: JSON.parse(row.task) as Task };
  }
}
