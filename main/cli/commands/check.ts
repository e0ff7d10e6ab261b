import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Command } from 'commander';
import { SkepError } from '../../base/errors.ts';
import { definitionFormat } from '../../skills/layout.ts';
import type { SkillReport } from '../../skills/skill.ts';
import { jsonOption, oneLine, print, type JsonOption } from '../output.ts';

async function check(sources: string[], options: JsonOption): Promise<void> {
  const { previewSkills } = await import('../../skills/import.ts');
  const { describeProblem, problemOf, soundSkill } = await import('../../skills/load.ts');
  const reports: SkillReport[] = [];
  for (const path of sources) {
    const failed = (error: unknown): SkillReport[] => [{ path, problems: [problemOf(error)] }];
    // A definition file stands for its folder, where its companion may be.
    const source = definitionFormat(basename(path)) && existsSync(path) ? dirname(path) : path;
    reports.push(...(await previewSkills(source).then(({ found }) => found, failed)));
  }

  const results = reports.map(({ path, skill, problems }) => ({
    path,
    name: skill?.name ?? null,
    description: skill?.description ?? null,
    tags: skill?.tags ?? [],
    problems,
  }));
  print(options, results, () =>
    reports
      .flatMap((report) => [
        `${soundSkill(report) ? 'ok  ' : 'FAIL'}  ${oneLine([report.skill?.name, report.path].filter(Boolean).join(' in '))}`,
        ...report.problems.map(
          (problem) => `      ${problem.severity}: ${oneLine(describeProblem(report.path, problem))}`,
        ),
      ])
      .join('\n'),
  );

  const broken = reports.filter((report) => !soundSkill(report));
  const error = broken[0]?.problems.find(({ severity }) => severity === 'error');
  if (broken[0] && error) {
    const first = describeProblem(broken[0].path, error);
    throw new SkepError(
      'skill-broken',
      broken.length === 1 ? first : `${broken.length} skills have errors. The first: ${first}`,
    );
  }
}

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('find and check skills, starting nothing; fails if any has an error')
    .argument('<path...>', 'a skill folder, a folder of skills, a ZIP or a definition file')
    .addOption(jsonOption())
    .action(check);
}
