import { type Command, InvalidArgumentError } from 'commander';
import type { Permissions } from '../identity/caller.ts';
import { wholeNumber } from './options.ts';

export interface ReachFlags {
  agent?: string[];
  allAgents?: boolean;
  rateLimit?: number;
}

const MOST_REQUESTS_PER_MINUTE = 100_000_000;

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The flags that say which agents someone reaches, and how often. */
export function withReachOptions(command: Command): Command {
  return command
    .option('--agent <name>', 'admit to this agent only; repeat for several', collect)
    .option('--all-agents', 'admit to every agent, as a new caller is by default')
    .option(
      '--rate-limit <n>',
      'requests a minute; 0 for no limit',
      wholeNumber(0, MOST_REQUESTS_PER_MINUTE),
    );
}

/** What the flags leave out is undefined. */
export function reachOf({ agent, allAgents, rateLimit }: ReachFlags): Partial<Omit<Permissions, 'scopes'>> {
  if (agent && allAgents) throw new InvalidArgumentError('Give either --agent or --all-agents.');
  return { agentIds: allAgents ? null : agent, requestsPerMinute: rateLimit === 0 ? null : rateLimit };
}
