export const RUNNER_NAMES = ['prompt', 'quiz', 'echo'] as const;
export type RunnerName = (typeof RUNNER_NAMES)[number];

/** `skill.yaml` or `SKILL.md`, under the name that it has on disk. */
export interface DefinitionFile {
  name: string;
  text: string;
}

/** `skill.yaml` and `SKILL.md`, merged and with defaults filled in. */
export interface Skill {
  /** Absolute path of the skill's root. */
  folder: string;
  id: string;
  name: string;
  description: string;
  version: string;
  author?: string;
  tags: string[];
  examples: string[];
  inputModes: string[];
  outputModes: string[];
  runner: RunnerName;
  /** The body of `SKILL.md`; without one, composed from the description, documentation and examples. */
  instructions: string;
  allowedTools: string[];
  /** The supported keys of `capabilities_detail`. */
  capabilities: string[];
  assessment: {
    keywords: string[];
    antiPatterns: string[];
    specializations: { domain: string; confidenceBoost: number }[];
    complexityIndicators: Record<string, string[]>;
  };
  maxConcurrent?: number;
  averageProcessingMs?: number;
  /** Declared abilities that a model alone cannot provide, such as browsing or audio. */
  beyondModel: string[];
  /** Every merged field as it was written, unknown ones included. */
  fields: Record<string, unknown>;
  /** The main definition file's text, which agents serve as documentation. */
  definition: { format: 'yaml' | 'markdown'; text: string };
  /** The definition files that it was made of. */
  sources: DefinitionFile[];
  /** A digest of the definition files. Each task records the revision that it ran. */
  revision: string;
}

export interface SkillProblem {
  severity: 'error' | 'warning';
  file: string;
  line: number;
  /** The cause, then the remedy. */
  message: string;
}

export interface SkillReport {
  path: string;
  /** Absent when nothing usable could be read. */
  skill?: Skill;
  problems: SkillProblem[];
}
