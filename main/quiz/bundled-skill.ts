import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SkepError } from '../base/errors.ts';
import { packagePath } from '../base/package-path.ts';
import { loadSkill } from '../skills/load.ts';

const FOLDER = packagePath('skills', 'quiz-generation');

export async function bundledInstructions(): Promise<string> {
  const { skill } = await loadSkill(FOLDER);
  if (!skill) throw new SkepError('no-skill', `The quiz skill in ${FOLDER} is damaged. Install Skep again.`);
  return skill.instructions;
}

export function sampleChapter(): Promise<string> {
  return readFile(join(FOLDER, 'sample.md'), 'utf8');
}
