import { z } from 'zod';
import { KeyedLock } from '../base/keyed-lock.ts';
import type { Database } from './database.ts';
import { setting } from './settings-store.ts';

export interface ListSetting<Item> {
  get(): Promise<Item[]>;
  /** Adds the item, or replaces the one with its id. */
  put(item: Item): Promise<void>;
  remove(id: string): Promise<void>;
}

/** A short host-wide list, kept as one setting. Changes run one at a time, so none is lost. */
export function listSetting<Item extends { id: string }>(
  database: Database,
  name: string,
  itemSchema: z.ZodType<Item>,
): ListSetting<Item> {
  const stored = setting(database, name, z.array(itemSchema).default([]));
  const lock = new KeyedLock();
  const change = (edit: (items: Item[]) => Item[]): Promise<void> =>
    lock.run(name, async () => stored.set(edit(await stored.get())));
  return {
    get: () => stored.get(),
    put: (item) =>
      change((items) => {
        const index = items.findIndex(({ id }) => id === item.id);
        return index < 0 ? [...items, item] : items.with(index, item);
      }),
    remove: (id) => change((items) => items.filter((item) => item.id !== id)),
  };
}
