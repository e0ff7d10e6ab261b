import { isUtf8 } from 'node:buffer';
import { readFile, readdir, realpath, stat } from 'node:fs/promises';
import { join, posix, relative, resolve } from 'node:path';
import { SkepError, codeOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { decodeText } from '../base/text.ts';
import { isClutter, isHidden, isInside } from './layout.ts';

export interface SkillFile {
  /** From the skill's root, with forward slashes. */
  path: string;
  bytes: number;
}

/** A file, or (without `bytes`) a link or device that is no part of the skill. */
type FolderEntry = SkillFile | { path: string; bytes?: undefined };

const inMiB = (bytes: number): string => `${bytes / 2 ** 20} MiB`;

/** Yields the shallowest entries first. Links are followed while they stay inside the folder. */
export async function* walkSkill(folder: string): AsyncGenerator<FolderEntry> {
  const root = await realpath(folder);
  const queue = [{ path: '', trail: [root] }];
  for (const { path: parent, trail } of queue) {
    for (const name of (await readdir(join(root, parent))).sort()) {
      if (isClutter(name)) continue;
      const path = posix.join(parent, name);
      const real = await realpath(join(root, path)).catch(() => undefined);
      const stats = real && isInside(root, real) ? await stat(real).catch(() => undefined) : undefined;
      // A visible link must not become a way to read, copy or export a hidden file.
      const unhides = real !== undefined && isHidden(relative(root, real)) && !isHidden(path);
      if (!real || !stats || unhides || trail.includes(real)) yield { path };
      else if (!stats.isDirectory()) yield stats.isFile() ? { path, bytes: stats.size } : { path };
      else if (queue.push({ path, trail: [...trail, real] }) > LIMITS.skillFiles) throw tooLarge(folder);
    }
  }
}

function tooLarge(source: string): SkepError {
  const limit = `${LIMITS.skillFiles.toLocaleString('en')} files or ${inMiB(LIMITS.skillBytes)}`;
  return new SkepError(
    'skill-too-large',
    `${source} holds more than ${limit}. Remove what the skill does not need, or link its folder in place.`,
  );
}

/** Counts files, or pieces of one, as they come, and throws at the first past a skill's limits. */
export function sizeGuard(source: string): (bytes: number, count?: { files: number }) => void {
  const total = { files: 0, bytes: 0 };
  return (bytes, { files } = { files: 1 }) => {
    total.files += files;
    total.bytes += bytes;
    if (total.files > LIMITS.skillFiles || total.bytes > LIMITS.skillBytes) throw tooLarge(source);
  };
}

/** The visible files, shallowest first, up to `limit`. */
export async function listSkillFiles(
  folder: string,
  limit = 200,
): Promise<{ files: SkillFile[]; truncated: boolean }> {
  const files: SkillFile[] = [];
  for await (const entry of walkSkill(folder)) {
    if (entry.bytes === undefined || isHidden(entry.path)) continue;
    if (files.length === limit) return { files, truncated: true };
    files.push(entry);
  }
  return { files, truncated: false };
}

export function outsideSkill(path: string): SkepError {
  return new SkepError(
    'outside-skill',
    `${path} is hidden or leads outside the skill's folder. Use a visible file inside it.`,
  );
}

/** The real path of a visible file inside the skill. A missed name is tried again in any letter case. */
export async function resolveSkillFile(folder: string, path: string): Promise<string> {
  const root = await realpath(folder);
  const isVisible = (file: string): boolean => isInside(root, file) && !isHidden(relative(root, file));
  const wanted = resolve(root, path.replaceAll('\\', '/'));
  if (!isVisible(wanted)) throw outsideSkill(path);

  const missing = new SkepError(
    'no-such-file',
    `The skill has no file ${path}. Choose one from its list of files.`,
  );
  const fold = (name: string): string => name.normalize().toLowerCase();
  let found = root;
  for (const name of relative(root, wanted).split(/[\\/]/)) {
    const names = await readdir(found).catch((): string[] => []);
    const match = names.includes(name) ? name : names.find((other) => fold(other) === fold(name));
    if (match === undefined) throw missing;
    found = await realpath(join(found, match)).catch((error: unknown) => {
      throw codeOf(error) === 'EACCES' ? error : missing;
    });
    if (!isVisible(found)) throw outsideSkill(path);
  }
  if (!(await stat(found)).isFile()) throw missing;
  return found;
}

export function fileTooLarge(path: string): SkepError {
  return new SkepError(
    'file-too-large',
    `${path} is larger than ${inMiB(LIMITS.definitionBytes)}. Split it into smaller files.`,
  );
}

/** Reads a text file of the skill. The messages of its errors are fit to show a model. */
export async function readSkillFile(folder: string, path: string): Promise<string> {
  const file = await resolveSkillFile(folder, path);
  if ((await stat(file)).size > LIMITS.definitionBytes) throw fileTooLarge(path);
  const bytes = await readFile(file);
  const text = decodeText(bytes);
  const damage = text.search(isUtf8(bytes) ? /\0/ : /[\0\uFFFD]/);
  if (damage !== -1) {
    const line = text.slice(0, damage).split('\n').length;
    throw new SkepError(
      'not-text',
      `${path} is not UTF-8 text (line ${line}). If it is text, save it as UTF-8.`,
      { cause: { line } },
    );
  }
  return text;
}
