import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Metadata, Usage } from '../../main/tasks/task.ts';
import { type Outputs, trpc } from '../api/client.ts';
import { isActive, isPaused } from './task-state.tsx';

export type TaskDetail = Outputs['tasks']['get'];

/** Live until the task is over. Then other tasks' changes no longer fetch it again. */
export function useTask(key: number): UseQueryResult<TaskDetail, { message: string }> {
  return useQuery(
    trpc.tasks.get.queryOptions(
      { key },
      {
        gcTime: 0,
        staleTime: ({ state: { data } }) =>
          !data || isActive(data.task.state) || isPaused(data.task.state) ? 0 : 'static',
      },
    ),
  );
}

/** What the present attempt has streamed so far, and its latest word on how it is going. */
export interface Progress {
  text: string;
  data: Metadata[];
  note?: string;
}

export function progressOf({ task, timeline }: TaskDetail): Progress {
  const updates = timeline.flatMap(({ attempt, update }) =>
    update && attempt === task.attempt ? update : [],
  );
  return {
    text: updates.map((update) => (update.type === 'text' ? update.text : '')).join(''),
    data: updates.flatMap((update) => (update.type === 'data' ? [update.data] : [])),
    note: updates.findLast((update) => update.type === 'progress')?.text,
  };
}

/** Summed over the task's model calls. The cost is known only if every call's is. */
export function usageOf({ timeline }: TaskDetail): Usage | undefined {
  const calls = timeline.flatMap(({ update }) =>
    update?.type === 'step' && update.usage ? update.usage : [],
  );
  const sum = (name: keyof Usage): number => calls.reduce((total, call) => total + (call[name] ?? NaN), 0);
  if (calls.length === 0) return undefined;
  const cost = sum('costMicroUsd');
  return {
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    costMicroUsd: Number.isNaN(cost) ? undefined : cost,
  };
}
