import type { Stats } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { DEFINITION_NAMES, definitionFormat, isClutter, isInside } from './layout.ts';
import { loadSkill } from './load.ts';
import { sideBySide } from './side-by-side.ts';
import type { SkillReport } from './skill.ts';

const MAX_SCANNED_FOLDERS = 50_000;

export function noSkill(source: string): SkepError<'no-skill'> {
  const names = `${DEFINITION_NAMES.markdown} or ${DEFINITION_NAMES.yaml}`;
  return new SkepError(
    'no-skill',
    `${source} holds no skill. Choose a folder with a ${names}, at most ${LIMITS.scanDepth} folders down.`,
  );
}

export async function statSource(path: string): Promise<Stats> {
  try {
    return await stat(path);
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be opened (${messageOf(error)})`;
    throw new SkepError('no-such-path', `${path} ${cause}. Check the path.`, { cause: error });
  }
}

/** Breadth first, so that a skill reached by two routes is listed once, under the shorter. */
async function skillFolders(root: string): Promise<string[]> {
  const realRoot = await realpath(root);
  const seen = new Set([realRoot]);
  const queue = [{ path: root, real: realRoot, depth: 0 }];
  const found: string[] = [];
  for (const { path, real, depth } of queue) {
    const entries = await readdir(path, { withFileTypes: true }).catch(() => undefined);
    // A folder that cannot be opened may be a skill, so it gets a report too.
    if (!entries || entries.some((entry) => !entry.isDirectory() && definitionFormat(entry.name))) {
      found.push(path);
      continue;
    }
    if (depth === LIMITS.scanDepth) continue;
    for (const entry of entries.toSorted((a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()))) {
      if (isClutter(entry.name) || !(entry.isDirectory() || entry.isSymbolicLink())) continue;
      const child = join(real, entry.name);
      const target = entry.isDirectory() ? child : await linkedFolder(child);
      if (target === undefined || seen.has(target) || isInside(target, realRoot)) continue;
      seen.add(target);
      queue.push({ path: join(path, entry.name), real: target, depth: depth + 1 });
    }
    if (seen.size > MAX_SCANNED_FOLDERS) {
      throw new SkepError(
        'scan-too-large',
        `${root} holds more than ${MAX_SCANNED_FOLDERS.toLocaleString('en')} folders. Choose one closer to the skills.`,
      );
    }
  }
  return found.sort();
}

async function linkedFolder(link: string): Promise<string | undefined> {
  const target = await stat(link).catch(() => undefined);
  return target?.isDirectory() ? realpath(link) : undefined;
}

/** The skills at `source`: a skill's folder, a folder above some, or a definition file. Throws `no-skill` for none. */
export async function findSkills(source: string): Promise<SkillReport[]> {
  const path = resolve(source);
  const isFolder = (await statSource(path)).isDirectory();
  if (!isFolder && definitionFormat(basename(path))) return [await loadSkill(dirname(path))];
  const folders = isFolder ? await skillFolders(path) : [];
  if (folders.length === 0) throw noSkill(path);
  return sideBySide(folders, loadSkill);
}
