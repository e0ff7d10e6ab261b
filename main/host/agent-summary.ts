import type { RunnerName, SkillProblem } from '../skills/skill.ts';
import type { AgentSettings } from './agent-settings.ts';
import type { Beat } from './heartbeat.ts';
import type { AgentFailure, AgentState, HostedAgent } from './hosted-agent.ts';

interface SkillSummary {
  folder: string;
  linked: boolean;
  name?: string;
  description?: string;
  examples: string[];
  beyondModel: string[];
  problems: SkillProblem[];
}

/** An agent as the panel, the tray and the command line see it. */
export interface AgentSummary {
  id: string;
  name: string;
  description: string;
  did: string;
  /** Set while its port is open. */
  url?: string;
  state: AgentState;
  failure?: AgentFailure;
  restarts: number;
  /** The latest, while it runs. */
  heartbeat?: Beat;
  load: { working: number; queued: number };
  runner?: RunnerName;
  /** Set for a code agent, with a folder if the host runs its project. */
  code?: { folder?: string };
  skills: SkillSummary[];
  settings: AgentSettings;
  createdAt: number;
  removedAt?: number;
}

export function summarize(agent: HostedAgent): AgentSummary {
  const { id, name, did, code, createdAt, removedAt } = agent.record;
  const { url, state, failure, restarts, settings } = agent;
  const [first] = agent.skills.usable;
  const declared = agent.skills.declared.map((skill) => ({ folder: '', linked: false, skill, problems: [] }));
  return {
    id,
    name,
    description: agent.description ?? '',
    did,
    url,
    state,
    failure,
    restarts,
    heartbeat: url === undefined ? undefined : agent.heartbeat.recent.at(-1),
    load: agent.engine.load,
    runner: code ? undefined : (settings.runner ?? first?.runner),
    code: code && { folder: code.folder },
    skills: [...declared, ...agent.skills.held].map(({ folder, linked, skill, problems }) => ({
      folder,
      linked,
      name: skill?.name,
      description: skill?.description,
      examples: skill?.examples ?? [],
      beyondModel: skill?.beyondModel ?? [],
      problems,
    })),
    settings,
    createdAt,
    removedAt,
  };
}
