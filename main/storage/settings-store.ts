import type { z } from 'zod';
import type { Database } from './database.ts';

type SettingsTable = { settings: { name: string; value: string } };

export interface Setting<Value> {
  get(): Promise<Value>;
  set(value: Value): Promise<void>;
}

/** One small host-wide JSON value. The schema supplies the default, by accepting `undefined`. */
export function setting<Value>(database: Database, name: string, schema: z.ZodType<Value>): Setting<Value> {
  const tables = database.$extendTables<SettingsTable>();
  return {
    async get() {
      const row = await tables
        .selectFrom('settings')
        .select('value')
        .where('name', '=', name)
        .executeTakeFirst();
      return schema.parse(row && JSON.parse(row.value));
    },
    async set(newValue) {
      const value = JSON.stringify(newValue);
      await tables
        .insertInto('settings')
        .values({ name, value })
        .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
        .execute();
    },
  };
}
