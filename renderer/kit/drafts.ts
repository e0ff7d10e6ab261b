import { useLocalStorage, type UseStorageReturnValue } from '@mantine/hooks';
import { useQuery, useQueryClient } from '@tanstack/react-query';
import { delMany, get, keys, set } from 'idb-keyval';
import { notifyError } from './errors.tsx';

/** Like `useState`, but it outlives a reload or a restart. The third member forgets it. Not for secrets. */
export function useDraft<T = string>(key: string, initial: NoInfer<T>): UseStorageReturnValue<T> {
  return useLocalStorage<T>({ key: `skep.${key}`, defaultValue: initial, getInitialValueInEffect: false });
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

/** Forgets every draft whose key ends in this agent's id. */
export async function forgetDraftsOf(agentId: string): Promise<void> {
  const isIts = (key: string): boolean => key.endsWith(`.${agentId}`);
  for (const key of Object.keys(localStorage).filter(isIts)) localStorage.removeItem(key);
  await delMany((await keys<string>()).filter(isIts));
}
