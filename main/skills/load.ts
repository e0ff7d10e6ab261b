import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { z } from 'zod';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { readSkillFile } from './files.ts';
import { DEFINITION_NAMES, definitionFormat } from './layout.ts';
import { mergeSkill } from './merge.ts';
import type { DefinitionFile, SkillProblem, SkillReport } from './skill.ts';

const errorWithLine = z.object({ cause: z.object({ line: z.number() }) });

/** A failure to read or copy `file`, as a problem of its skill. */
export function problemOf(error: unknown, file = '.'): SkillProblem {
  const remedy =
    codeOf(error) === 'ENOENT'
      ? 'Put it back, or add the skill from its new place.'
      : 'Check its permissions.';
  const message = error instanceof SkepError ? error.message : `${messageOf(error)}. ${remedy}`;
  return { severity: 'error', file, line: errorWithLine.safeParse(error).data?.cause.line ?? 1, message };
}

export async function definitionNames(folder: string): Promise<string[]> {
  return (await readdir(folder)).filter(definitionFormat).sort();
}

/** At most one file of each format, and a problem for each that could not be used. */
export async function readDefinitions(
  folder: string,
): Promise<{ files: DefinitionFile[]; problems: SkillProblem[] }> {
  const files: DefinitionFile[] = [];
  const problems: SkillProblem[] = [];
  const names = await definitionNames(folder);
  for (const name of names) {
    const first = names.find((other) => definitionFormat(other) === definitionFormat(name));
    try {
      if (first === name) files.push({ name, text: await readSkillFile(folder, name) });
      else
        problems.push({
          severity: 'warning',
          file: name,
          line: 1,
          message: `${first} is used instead of this file. Remove one of them.`,
        });
    } catch (error) {
      problems.push(problemOf(error, name));
    }
  }
  if (names.length === 0) {
    const message = `The folder has neither ${DEFINITION_NAMES.markdown} nor ${DEFINITION_NAMES.yaml}. Add one.`;
    problems.push({ severity: 'error', file: '.', line: 1, message });
  }
  return { files, problems };
}

/** Never throws: whatever is wrong with the folder is in the report. */
export async function loadSkill(path: string): Promise<SkillReport> {
  const folder = resolve(path);
  try {
    const { files, problems } = await readDefinitions(folder);
    const report = mergeSkill(folder, files);
    return { ...report, problems: [...problems, ...report.problems] };
  } catch (error) {
    return { path: folder, problems: [problemOf(error)] };
  }
}

/** The skill, unless an error means that it may not be what its author wrote. */
export function soundSkill({ skill, problems }: SkillReport): SkillReport['skill'] {
  return problems.some(({ severity }) => severity === 'error') ? undefined : skill;
}

/** `path/SKILL.md:3: message`, which terminals and editors turn into a link. */
export function describeProblem(folder: string, { file, line, message }: SkillProblem): string {
  return `${resolve(folder, file)}${file === '.' ? '' : `:${line}`}: ${message}`;
}
