import { type SkillFile, listSkillFiles } from '../skills/files.ts';
import { definitionFormat } from '../skills/layout.ts';
import type { Skill } from '../skills/skill.ts';

const LISTED_FILES = 100;

export interface SkillBriefing {
  /** The exact system prompt. */
  prompt: string;
  /** The files that the prompt offers. */
  files: SkillFile[];
}

/** What the model is told of a skill: its instructions, and the names of its other files. */
export async function briefSkill(skill: Skill): Promise<SkillBriefing> {
  const listed = await listSkillFiles(skill.folder, LISTED_FILES);
  const files = listed.files.filter(
    ({ path }) => !definitionFormat(path) && !/^licen[cs]e(\.\w+)?$/i.test(path),
  );
  const sections = [skill.instructions.trim()];
  if (files.length > 0) {
    const names = files.map(({ path }) => `- ${path}`).join('\n');
    const more = listed.truncated ? '\nThere are more, which the instructions may name.' : '';
    sections.push(
      `## Files\n\nThe skill comes with these files. Read one only when you need it.\n${names}${more}`,
    );
  }
  if (skill.beyondModel.length > 0) {
    const needs = `This skill mentions ${skill.beyondModel.join(', ')}.`;
    sections.push(
      `## Limits\n\n${needs} If you need that and no tool gives it to you, say so. Never make up a result.`,
    );
  }
  return { prompt: sections.join('\n\n'), files };
}
