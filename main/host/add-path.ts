import { SkepError } from '../base/errors.ts';
import { adoptSkills, gatherSkills } from './adopt-skills.ts';
import { addProject } from './code/import.ts';
import type { Host } from './host.ts';
import type { HostedAgent } from './hosted-agent.ts';

export interface Added {
  agents: HostedAgent[];
  /** Why each skill that cannot be used was left out. */
  warnings: string[];
}

/** One agent for the project at `path`, or for each skill there. Folders are linked in place; a ZIP or a lone file is copied. */
export async function addPath(host: Host, path: string, allowCode = false): Promise<Added> {
  const project = await addProject(host, path, allowCode);
  return project ? { agents: [project], warnings: [] } : addSkills(host, path, { link: true });
}

/** Fails only if no skill at `source` can be used. */
export async function addSkills(host: Host, source: string, { link }: { link: boolean }): Promise<Added> {
  const { skills, failures } = await gatherSkills(host, [{ source, link }]);
  if (skills.length === 0) throw new SkepError('skill-broken', failures.join(' '));
  const ids = await adoptSkills(host, skills, {});
  return {
    agents: ids.map((id) => host.agents.get(id)),
    warnings: failures.map((failure) => `Left out a skill: ${failure}`),
  };
}
