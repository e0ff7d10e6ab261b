import { useQuery } from '@tanstack/react-query';
import { type Agent, type Inputs, type Outputs, trpc } from '../../api/client.ts';

export type Overview = Outputs['models']['overview'];
export type Provider = Overview['providers'][number];
export type ModelRole = Inputs['models']['test']['role'];
export type ModelRef = Inputs['models']['test']['ref'];
export type ModelSettings = Agent['settings']['model'];

export function useOverview(): Overview | undefined {
  return useQuery(trpc.models.overview.queryOptions()).data;
}

/** The model that the agent's next task would get. */
export function modelOf({ settings }: Agent, overview: Overview | undefined): ModelRef | null {
  const { choice } = settings.model;
  if (!overview || overview.off || choice === 'none') return null;
  return choice === 'default' ? overview.defaults.chat : choice;
}
