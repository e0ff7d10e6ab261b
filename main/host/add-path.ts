import { realpathSync } from 'node:fs';
import { findSkills, statSource } from '../skills/find.ts';
import { importSkills } from '../skills/import.ts';
import type { SkillReport } from '../skills/skill.ts';
import { unusableSkill } from './agent-skills.ts';
import { addProject } from './code-import.ts';
import type { Host } from './host.ts';
import type { HostedAgent } from './hosted-agent.ts';

/** One agent for the project at `path`, or for each skill there. Folders are linked in place; a ZIP or a lone file is copied. */
export async function addPath(host: Host, path: string, allowCode = false): Promise<HostedAgent[]> {
  const project = await addProject(host, path, allowCode);
  if (project) return [project];
  if (!(await statSource(path)).isDirectory()) return addCopies(host, path);
  const reports = await findSkills(path);
  // A folder that is an agent's already goes on with its last good version.
  const held = new Set(host.agents.all().flatMap(({ skills }) => skills.usable.map(({ folder }) => folder)));
  refuseUnusable(reports.filter((report) => !held.has(realpathSync.native(report.path))));
  return Promise.all(reports.map((report) => host.agents.link(report.path)));
}

export async function addCopies(host: Host, path: string): Promise<HostedAgent[]> {
  const reports = refuseUnusable(await importSkills(path, host.skillsFolder));
  return Promise.all(
    reports.map((report) => host.agents.add({ skills: [{ folder: report.path, linked: false }] })),
  );
}

function refuseUnusable(reports: SkillReport[]): SkillReport[] {
  const unusable = reports.find((report) => !report.skill);
  if (unusable) throw unusableSkill(unusable);
  return reports;
}
