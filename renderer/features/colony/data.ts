import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { type Outputs, trpc } from '../../api/client.ts';

export type ColonyStatus = Outputs['colony']['status'];

export function useColony(): UseQueryResult<ColonyStatus, { message: string }> {
  return useQuery(trpc.colony.status.queryOptions());
}
