import { useQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { trpc } from '../api/client.ts';

/** Names come from this host's own records. Anyone can put "owner" in a DID. */
export function useCallerName(): (callerId: string) => string {
  const { t } = useTranslation('tasks');
  const { data: owner } = useQuery(trpc.identity.get.queryOptions({}));
  const { data: callers } = useQuery(trpc.identity.callers.list.queryOptions());
  return (callerId) => {
    if (callerId === owner?.did) return t('you');
    if (callerId === 'anonymous') return t('anonymous');
    return callers?.find(({ id }) => id === callerId)?.name ?? callerId;
  };
}
