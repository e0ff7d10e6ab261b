export const STRATEGIES = ['best', 'fastest', 'cheapest'] as const;
export type Strategy = (typeof STRATEGIES)[number];
