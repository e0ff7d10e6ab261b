import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { z } from 'zod';
import { SkepError, codeOf } from '../base/errors.ts';
import { decodeText } from '../base/text.ts';
import { parseDefinition } from './definition.ts';
import { sizeGuard } from './files.ts';
import { noSkill, statSource } from './find.ts';
import { DEFINITION_NAMES, definitionFormat, isClutterPath, isInside, slug } from './layout.ts';
import { sideBySide } from './side-by-side.ts';
import { readZip, type LooseFile } from './zip.ts';

/** The path of a folder, a ZIP or a lone file; or the files of a drop in a browser, which has no paths. */
export type SkillSource = string | LooseFile[];

/** A source as a folder on disk. */
export interface OpenSource {
  /** What the user calls it. */
  label: string;
  root: string;
  /** `root` is the user's own folder, not a temporary one. */
  inPlace: boolean;
  /** Where the links of an archive would have been. */
  links: string[];
  close(): Promise<void>;
}

const ARCHIVE = /\.(zip|skill)$/i;

/** Gives a lone file the name of a definition, and a folder named after the skill. */
function asLoneSkill({ path, content }: LooseFile): LooseFile {
  const { name: stem, ext } = parse(path);
  const format = definitionFormat(`skill${ext}`);
  if (!format) throw noSkill(path);
  const name = DEFINITION_NAMES[format];
  const { fields } = parseDefinition({ name, text: decodeText(content) });
  if (!/skill/i.test(stem) && (!fields.has('description') || stem === 'bee')) throw noSkill(path);
  const title = z.string().catch(stem).parse(fields.get('name')?.literal);
  return { path: `${slug(title)}/${name}`, content };
}

async function writeInside(root: string, { path, content, executable }: LooseFile): Promise<void> {
  // Some Windows tools write backslashes into archives.
  const file = resolve(root, path.replaceAll('\\', '/'));
  if (!isInside(root, file) || path.includes('\0')) {
    throw new SkepError(
      'outside-skill',
      `${path} leads outside the skill's folder. Remove it and try again.`,
    );
  }
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content, { flag: 'wx', mode: executable ? 0o755 : 0o644 });
  } catch (error) {
    if (!['EEXIST', 'ENOTDIR', 'EISDIR', 'ENAMETOOLONG'].includes(codeOf(error) ?? '')) throw error;
    throw new SkepError(
      'bad-file-name',
      `${path} is too long a name, or is used twice. Rename it and try again.`,
    );
  }
}

async function unpack(label: string, given: LooseFile[]): Promise<OpenSource> {
  const temporary = await mkdtemp(join(tmpdir(), 'skep-import-'));
  const close = (): Promise<void> => rm(temporary, { recursive: true, force: true });
  // A skill at the top of an archive, with no name of its own, is named after this folder.
  const root = join(temporary, slug(parse(label).name));
  const isLone = given.length === 1 && !given[0]?.path.includes('/');
  const links: string[] = [];
  const guard = sizeGuard(label);
  try {
    await mkdir(root);
    for (const file of given) {
      let files = [file];
      if (ARCHIVE.test(file.path) && given.every(({ path }) => ARCHIVE.test(path) && !path.includes('/'))) {
        const archive = await readZip(file.path, file.content);
        const prefix = isLone ? '' : `${parse(file.path).name}/`;
        files = archive.files.map((entry) => ({ ...entry, path: prefix + entry.path }));
        links.push(...archive.links.map((link) => join(root, prefix, link)));
      } else if (isLone) files = [asLoneSkill(file)];
      for (const { content } of files) guard(content.length);
      await sideBySide(files, (entry) => writeInside(root, entry));
    }
    return { label, root, inPlace: false, links, close };
  } catch (error) {
    await close();
    throw error;
  }
}

export async function openSource(source: SkillSource): Promise<OpenSource> {
  if (typeof source !== 'string') {
    const files = source
      .filter(({ path }) => !isClutterPath(path))
      .map(({ path, content }) => ({ path: path.replace(/^\.?\//, ''), content }));
    const [top, ...others] = new Set(files.map(({ path }) => path.split('/')[0]));
    return unpack(top && others.length === 0 ? top : 'The selection', files);
  }
  const path = resolve(source);
  const stats = await statSource(path);
  if (stats.isDirectory())
    return { label: path, root: path, inPlace: true, links: [], close: () => Promise.resolve() };
  if (!stats.isFile()) throw noSkill(path);
  sizeGuard(path)(stats.size);
  return unpack(path, [{ path: basename(path), content: await readFile(path) }]);
}
