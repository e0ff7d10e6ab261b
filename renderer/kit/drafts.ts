import { useLocalStorage, type UseStorageReturnValue } from '@mantine/hooks';
import { useQuery, useQueryClient } from '@tanstack/react-query';
import { delMany, get, keys, set } from 'idb-keyval';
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

/** A draft for files and whole conversations, which local storage has no room for. It arrives a moment late. */
export function useBulkyDraft<Item>(key: string): [Item[], ChangeList<Item>] {
  const client = useQueryClient();
  const query = {
    queryKey: ['bulky-draft', key],
    queryFn: async () => (await get<Item[]>(key).catch(notifyError)) ?? [],
    staleTime: 'static' as const,
  };
  const { data: items = [] } = useQuery(query);
  const apply = async (change: (items: Item[]) => Item[]): Promise<void> => {
    await client.ensureQueryData(query);
    await set(
      key,
      client.setQueryData<Item[]>(query.queryKey, (kept = []) => change(kept)),
    );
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
