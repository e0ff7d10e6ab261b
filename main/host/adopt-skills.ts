import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { statSource } from '../skills/find.ts';
import { importSkills, previewSkills } from '../skills/import.ts';
import type { SkillSource } from '../skills/source.ts';
import type { SkillFolder } from '../storage/agent-store.ts';
import { unusableSkill } from './agent-skills.ts';
import type { Host } from './host.ts';

/** The skills at `places` in a source, or all of them. Only a folder given by its path can be linked. */
interface SkillPick {
  source: SkillSource;
  places?: string[];
  link: boolean;
}

/** Links or copies the picked skills. One that cannot be used is a failure, and holds up no other. */
export async function gatherSkills(
  host: Host,
  picks: SkillPick[],
): Promise<{ skills: SkillFolder[]; failures: string[] }> {
  const skills: SkillFolder[] = [];
  const failures: string[] = [];
  // A folder that is an agent's already goes on with its last good version.
  const held = new Set(host.agents.all().flatMap((agent) => agent.skills.usable.map(({ folder }) => folder)));
  for (const { source, places, link } of picks) {
    const linked = link && typeof source === 'string' && (await statSource(resolve(source))).isDirectory();
    const reports = linked
      ? (await previewSkills(source)).found.filter(({ place }) => places?.includes(place) ?? true)
      : await importSkills(source, host.skillsFolder, places);
    for (const report of reports) {
      const folder = report.skill || linked ? await realpath(report.path) : undefined;
      if (folder && (report.skill || held.has(folder))) skills.push({ folder, linked });
      else failures.push(unusableSkill(report).message);
    }
  }
  return { skills, failures };
}

/** Gives the skills to `agentId`, to one new agent `together`, or to an agent each. Returns the agents' ids. */
export async function adoptSkills(
  { agents }: Host,
  skills: SkillFolder[],
  { agentId, together }: { agentId?: string; together?: boolean },
): Promise<string[]> {
  if (skills.length === 0) return [];
  if (agentId !== undefined) {
    const agent = agents.get(agentId);
    const byFolder = new Map([...agent.record.skills, ...skills].map((skill) => [skill.folder, skill]));
    await agents.setSkills(agent, [...byFolder.values()]);
    return [agent.id];
  }
  const added = together ? [await agents.add({ skills })] : await agents.addEach(skills);
  return added.map(({ id }) => id);
}
