import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { SkepError } from '../main/base/errors.ts';
import type { SkillDefinition } from '../main/bindu/contract.ts';
import { unusableSkill } from '../main/host/agent-skills.ts';
import { loadSkill, soundSkill } from '../main/skills/load.ts';
import type { BinduConfig, SkillConfig } from './types.ts';

const NO_DEFINITION = { tags: [], version: '', author: '', rawContent: '', format: '' };

export async function definitionOf(declared: SkillConfig, bases: string[]): Promise<SkillDefinition> {
  if (typeof declared !== 'string') {
    const { input_modes: inputModes = [], output_modes: outputModes = [], ...rest } = declared;
    return { ...NO_DEFINITION, ...rest, inputModes, outputModes };
  }
  const places = [...new Set(bases.map((base) => resolve(base, declared)))];
  const folder = places.find((place) => existsSync(place));
  if (!folder)
    throw new SkepError('no-skill', `There is no skill at ${places.join(' or ')}. Correct "skills".`);
  const report = await loadSkill(folder);
  const skill = soundSkill(report);
  if (!skill) throw unusableSkill(report);
  const { name, description, tags, inputModes, outputModes, version, author = '', definition } = skill;
  const { text: rawContent, format } = definition;
  return { name, description, tags, inputModes, outputModes, version, author, rawContent, format };
}

/** What `RegisterAgent` carries. Skill folders are looked for under each of `bases` in turn. */
export async function registrationOf(
  { skills = [], ...config }: BinduConfig,
  bases: string[],
): Promise<{ configJson: string; skills: SkillDefinition[] }> {
  const { AUTH__ENABLED } = process.env;
  const auth = AUTH__ENABLED ? { enabled: !/^(false|0)$/i.test(AUTH__ENABLED) } : config.auth;
  return {
    configJson: JSON.stringify({ ...config, auth }),
    skills: await Promise.all([skills].flat().map((skill) => definitionOf(skill, bases))),
  };
}
