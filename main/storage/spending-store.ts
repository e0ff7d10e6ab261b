import type { Kysely } from 'kysely';
import type { Usage } from '../tasks/task.ts';
import type { Database } from './database.ts';

const COUNTERS = ['calls', 'unpriced_calls', 'input_tokens', 'output_tokens', 'cost_micro_usd'] as const;

type SpendingTable = {
  model_spending: { day: string; model: string } & Record<(typeof COUNTERS)[number], number>;
};

export interface ModelSpending extends Required<Usage> {
  model: string;
  calls: number;
  /** Calls whose price was unknown, and which `costMicroUsd` therefore leaves out. */
  unpricedCalls: number;
}

/** Running totals by day (`2027-01-31`) and model. */
export class SpendingStore {
  readonly #tables: Kysely<SpendingTable>;

  constructor(database: Database) {
    this.#tables = database.$extendTables<SpendingTable>();
  }

  async add(day: string, { model, ...spent }: ModelSpending): Promise<void> {
    const row = {
      calls: spent.calls,
      unpriced_calls: spent.unpricedCalls,
      input_tokens: spent.inputTokens,
      output_tokens: spent.outputTokens,
      cost_micro_usd: spent.costMicroUsd,
    };
    await this.#tables
      .insertInto('model_spending')
      .values({ day, model, ...row })
      .onConflict((conflict) =>
        conflict
          .columns(['day', 'model'])
          .doUpdateSet((sum) =>
            Object.fromEntries(COUNTERS.map((name) => [name, sum(`model_spending.${name}`, '+', row[name])])),
          ),
      )
      .execute();
  }

  async on(day: string): Promise<ModelSpending[]> {
    const rows = await this.#tables
      .selectFrom('model_spending')
      .selectAll()
      .where('day', '=', day)
      .orderBy('model')
      .execute();
    return rows.map((row) => ({
      model: row.model,
      calls: row.calls,
      unpricedCalls: row.unpriced_calls,
      inputTokens: Number(row.input_tokens),
      outputTokens: Number(row.output_tokens),
      costMicroUsd: Number(row.cost_micro_usd),
    }));
  }
}
