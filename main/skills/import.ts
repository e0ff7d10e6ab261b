import { chmod, copyFile, mkdir, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { codeOf } from '../base/errors.ts';
import { sizeGuard, walkSkill } from './files.ts';
import { findSkills, noSkill } from './find.ts';
import { isInside } from './layout.ts';
import { loadSkill, problemOf } from './load.ts';
import { sideBySide } from './side-by-side.ts';
import type { SkillProblem, SkillReport } from './skill.ts';
import { openSource, type OpenSource, type SkillSource } from './source.ts';

export interface FoundSkill extends SkillReport {
  /** Where it lies within the source, with forward slashes; empty for the source itself. */
  place: string;
}

function leftOut(file: string): SkillProblem {
  const message = 'This link or special file is left out of the copy. Put a real file in its place.';
  return { severity: 'warning', file, line: 1, message };
}

async function withSkills<Result>(
  source: SkillSource,
  use: (found: FoundSkill[], opened: OpenSource) => Promise<Result> | Result,
): Promise<Result> {
  const opened = await openSource(source);
  try {
    const reports = await findSkills(opened.root).catch((error: unknown) => {
      throw codeOf(error) === 'no-skill' ? noSkill(opened.label) : error;
    });
    const found = reports.map(({ path, skill, problems }) => {
      const place = relative(opened.root, path).replaceAll(sep, '/');
      const links = opened.links
        .filter((link) => isInside(path, link))
        .map((link) => leftOut(relative(path, link)));
      // An uploaded folder's places already begin with its name.
      const prefix = place.split('/')[0] === opened.label ? '' : opened.label;
      return { place, path: join(prefix, place), skill, problems: [...problems, ...links] };
    });
    return await use(found, opened);
  } finally {
    await opened.close();
  }
}

/** What `importSkills` would find. Only a `linkable` source's folders outlast the call. */
export function previewSkills(source: SkillSource): Promise<{ linkable: boolean; found: FoundSkill[] }> {
  return withSkills(source, (found, { inPlace }) => ({ linkable: inPlace, found }));
}

/** Creates `name` in `parent`, or `name-2` and so on: nothing is ever overwritten. */
export async function claimFolder(parent: string, name: string): Promise<string> {
  await mkdir(parent, { recursive: true });
  for (let attempt = 1; ; attempt += 1) {
    const folder = resolve(parent, attempt === 1 ? name : `${name}-${attempt}`);
    try {
      await mkdir(folder);
      return folder;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}

async function copySkill(from: string, intoFolder: string, earlier: SkillProblem[]): Promise<SkillReport> {
  const guard = sizeGuard(basename(from));
  const files: string[] = [];
  const problems = [...earlier];
  for await (const { path, bytes } of walkSkill(from)) {
    guard(bytes ?? 0);
    if (bytes === undefined) problems.push(leftOut(path));
    else files.push(path);
  }
  const folder = await claimFolder(intoFolder, basename(from));
  try {
    for (const parent of new Set(files.map(dirname))) await mkdir(join(folder, parent), { recursive: true });
    await sideBySide(files, async (path) => {
      const copy = join(folder, path);
      await copyFile(join(from, path), copy);
      // The copy is there to be edited, even if the original is read-only.
      await chmod(copy, ((await stat(copy)).mode & 0o755) | 0o600);
    });
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    throw error;
  }
  return { ...(await loadSkill(folder)), problems };
}

/**
 * Copies each skill of `source` (or those at `places`) into a folder of its own under `intoFolder`, running nothing.
 * A skill that cannot be read or copied gets a report without `skill`. Throws `no-skill` when there is none at all.
 */
export function importSkills(
  source: SkillSource,
  intoFolder: string,
  places?: string[],
): Promise<SkillReport[]> {
  const chosen = places && new Set(places);
  return withSkills(source, async (found) => {
    const reports: SkillReport[] = [];
    for (const { place, path, skill, problems } of found) {
      if (chosen && !chosen.has(place)) continue;
      const failed = (error: unknown): SkillReport => ({ path, problems: [problemOf(error), ...problems] });
      reports.push(
        skill ? await copySkill(skill.folder, intoFolder, problems).catch(failed) : { path, problems },
      );
    }
    return reports;
  });
}
