import type { EdgePlugin } from '../a2a/served-agent.ts';
import type { Runner } from '../tasks/runner.ts';
import type { Core } from './core.ts';
import type { HostedAgent } from './hosted-agent.ts';

/** What a feature holds for one agent from its start to its stop. */
export interface Attachment extends Partial<AsyncDisposable> {
  /** Extends the agent's HTTP edge. */
  plugin?: EdgePlugin;
  /** Does the agent's work in place of its skills' runners. */
  runner?: Runner;
  /** Asked at every heartbeat, beside the core. */
  probe?: Core['probe'];
}

/** Called as an agent starts, before its port opens. Throwing fails the start with that reason. */
export type AgentFeature = (
  agent: HostedAgent,
  signal: AbortSignal,
) => Promise<Attachment | undefined> | Attachment | undefined;
