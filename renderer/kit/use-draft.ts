import { useLocalStorage } from '@mantine/hooks';
import type { UseStorageReturnValue } from '@mantine/hooks';

/** Like `useState`, but it outlives a reload or a restart. The third member forgets it. Not for secrets. */
export function useDraft<T = string>(key: string, initial: NoInfer<T>): UseStorageReturnValue<T> {
  return useLocalStorage<T>({ key: `skep.${key}`, defaultValue: initial, getInitialValueInEffect: false });
}
