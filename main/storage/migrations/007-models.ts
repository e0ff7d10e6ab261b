import type { Database } from '../database.ts';

export async function createModels({ schema }: Database): Promise<void> {
  await schema
    .createTable('model_spending')
    .addColumn('day', 'text', (column) => column.notNull())
    .addColumn('model', 'text', (column) => column.notNull())
    .addColumn('calls', 'integer', (column) => column.notNull())
    .addColumn('unpriced_calls', 'integer', (column) => column.notNull())
    .addColumn('input_tokens', 'bigint', (column) => column.notNull())
    .addColumn('output_tokens', 'bigint', (column) => column.notNull())
    .addColumn('cost_micro_usd', 'bigint', (column) => column.notNull())
    .addPrimaryKeyConstraint('model_spending_key', ['day', 'model'])
    .execute();
}
