import { useLocalStorage, type UseStorageReturnValue } from '@mantine/hooks';
import { useQuery, useQueryClient } from '@tanstack/react-query';
import { delMany, get, keys, update } from 'idb-keyval';
import { useEffect } from 'react';
import { notifyError } from './errors.tsx';

const PREFIX = 'skep.';

/**
 * Like `useState`, but it outlives a reload or a restart. The third member forgets it. Not for secrets.
 * `api/orphaned-drafts.ts` says how a key names the agent or task that the draft goes with.
 */
export function useDraft<T = string>(key: string, initial: NoInfer<T>): UseStorageReturnValue<T> {
  // Given a default, the hook would store it: merely looking would leave text behind.
  const [stored, store, forget] = useLocalStorage<T>({ key: PREFIX + key, getInitialValueInEffect: false });
  return [
    stored ?? initial,
    (next) => store(next instanceof Function ? (kept) => next(kept ?? initial) : next),
    forget,
  ];
}

type ChangeList<Item> = (change: (items: Item[]) => Item[]) => void;

/** Carries the key of each bulky draft that changes, since IndexedDB tells other tabs nothing. */
const CHANGES = 'skep.bulky-drafts';

function announce(key: string): void {
  const channel = new BroadcastChannel(CHANGES);
  channel.postMessage(key);
  channel.close();
}

/**
 * A draft for files and whole conversations, which local storage has no room for. It arrives a moment late.
 * A change is also applied to the stored copy, so it must not tell items apart by object identity.
 */
export function useBulkyDraft<Item>(key: string): [Item[], ChangeList<Item>] {
  const client = useQueryClient();
  const query = {
    queryKey: ['bulky-draft', key],
    queryFn: async () => (await get<Item[]>(key).catch(notifyError)) ?? [],
  };
  const { data: items = [], refetch } = useQuery(query);
  useEffect(() => {
    const channel = new BroadcastChannel(CHANGES);
    channel.onmessage = ({ data }) => void (data === key && refetch());
    return () => channel.close();
  }, [key, refetch]);

  const apply = async (change: (items: Item[]) => Item[]): Promise<void> => {
    // Shown at once, and even if the browser has no room to store it.
    client.setQueryData<Item[]>(query.queryKey, (shown) => shown && change(shown));
    // In one transaction, so that what another tab stored meanwhile is kept.
    await update<Item[]>(key, (stored = []) => change(stored));
    announce(key);
  };
  return [items, (change) => void apply(change).catch(notifyError)];
}

/** Forgets the drafts, of either kind, whose keys `choose` picks. */
export async function forgetDrafts(choose: (keys: string[]) => Promise<string[]>): Promise<void> {
  const small = Object.keys(localStorage).flatMap((key) =>
    key.startsWith(PREFIX) ? key.slice(PREFIX.length) : [],
  );
  const chosen = await choose([...small, ...(await keys<string>())]);
  for (const key of chosen) localStorage.removeItem(PREFIX + key);
  await delMany(chosen);
}
