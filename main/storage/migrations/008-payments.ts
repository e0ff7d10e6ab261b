import type { Database } from '../database.ts';

export async function createPayments({ schema }: Database): Promise<void> {
  await schema
    .createTable('payments')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('direction', 'text', (column) => column.notNull())
    .addColumn('state', 'text', (column) => column.notNull())
    .addColumn('agent', 'text', (column) => column.notNull())
    .addColumn('network', 'text', (column) => column.notNull())
    .addColumn('asset', 'text', (column) => column.notNull())
    .addColumn('symbol', 'text', (column) => column.notNull())
    .addColumn('decimals', 'integer', (column) => column.notNull())
    // Token amounts have 256 bits, which no SQL integer holds.
    .addColumn('amount', 'text', (column) => column.notNull())
    .addColumn('payer', 'text', (column) => column.notNull())
    .addColumn('payee', 'text', (column) => column.notNull())
    .addColumn('nonce', 'text', (column) => column.notNull())
    .addColumn('expires_at', 'bigint', (column) => column.notNull())
    .addColumn('transaction_hash', 'text')
    .addColumn('order_key', 'text', (column) => column.notNull())
    .addColumn('header', 'text')
    .addColumn('caller_id', 'text')
    .addColumn('task_id', 'text')
    .addColumn('work', 'text')
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addUniqueConstraint('payments_nonce', ['direction', 'network', 'asset', 'payer', 'nonce'])
    .execute();
  await schema.createIndex('payments_by_order').on('payments').column('order_key').execute();
  await schema.createIndex('payments_by_state').on('payments').column('state').execute();
  await schema.createIndex('payments_by_work').on('payments').columns(['work', 'task_id']).execute();
  await schema.createIndex('payments_by_time').on('payments').columns(['direction', 'created_at']).execute();

  await schema
    .createTable('purchases')
    .addColumn('payment_id', 'text', (column) => column.primaryKey())
    .addColumn('target', 'text', (column) => column.notNull())
    .addColumn('task_id', 'text', (column) => column.notNull())
    .addColumn('task', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('purchases_by_task').on('purchases').column('task_id').execute();
}
