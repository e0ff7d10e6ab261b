import { lstat, mkdir, readFile, realpath, rm } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import PQueue from 'p-queue';
import writeFileAtomic from 'write-file-atomic';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import type { SkillDraft, SkillStore } from '../storage/skill-store.ts';
import { fileTooLarge, outsideSkill, readSkillFile, resolveSkillFile } from './files.ts';
import { isClutterPath, isHidden, isInside } from './layout.ts';
import { readDefinitions } from './load.ts';
import { revisionOf } from './merge.ts';
import { digestOf } from './versions.ts';

/** One write at a time, so that two windows cannot both pass the check for outside changes. */
const writes = new PQueue({ concurrency: 1 });

/** The file as the editor holds it. `digest` is null when it does not exist. */
export async function openFile(
  folder: string,
  path: string,
): Promise<{ text: string; digest: string | null }> {
  try {
    const text = await readSkillFile(folder, path);
    return { text, digest: digestOf(text) };
  } catch (error) {
    if (codeOf(error) === 'no-such-file') return { text: '', digest: null };
    throw error;
  }
}

/** `text` with the encoding, byte order mark and line ends of the file that it replaces. */
function encodeLike(original: Uint8Array, text: string): Buffer {
  const lineEnd = /\r\n?|\n/.exec(legacyHookDecode(original, 'utf-8'))?.[0] ?? '\n';
  const encoding = getBOMEncoding(original);
  const content = (encoding ? '\uFEFF' : '') + text.replace(/\r\n?|\n/g, lineEnd);
  if (!encoding || encoding === 'utf-8') return Buffer.from(content);
  const bytes = Buffer.from(content, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Makes the folders for a new file, one by one so that none is made through a link to elsewhere. */
async function placeNewFile(folder: string, path: string): Promise<string> {
  const root = await realpath(folder);
  const wanted = resolve(root, path);
  if (!isInside(root, wanted) || isHidden(path) || isClutterPath(path)) throw outsideSkill(path);
  let parent = root;
  for (const name of relative(root, dirname(wanted)).split(/[\\/]/)) {
    await mkdir(join(parent, name), { recursive: true });
    parent = await realpath(join(parent, name));
    if (!isInside(root, parent)) throw outsideSkill(path);
  }
  if (await lstat(wanted).catch(() => undefined)) {
    throw new SkepError('bad-file-name', `${path} is a folder or a broken link. Choose another name.`);
  }
  return wanted;
}

/** A definition file is kept under the revision of its skill, and any other file under its own digest. */
async function keepVersion(store: SkillStore, folder: string, path: string): Promise<void> {
  const { files } = await readDefinitions(folder);
  if (files.some(({ name }) => name === path)) return store.addVersion(folder, revisionOf(files), files);
  const { text, digest } = await openFile(folder, path);
  if (digest) await store.addVersion(folder, digest, [{ name: path, text }]);
}

/** Runs `change` unless the file has moved on from `base`. What it held stays in the history. */
function changeFile(
  store: SkillStore,
  folder: string,
  { path, base }: Omit<SkillDraft, 'text'>,
  change: () => Promise<void>,
): Promise<void> {
  return writes.add(async () => {
    try {
      await keepVersion(store, folder, path);
      if ((await openFile(folder, path)).digest !== base) {
        throw new SkepError(
          'changed-outside',
          `${path} was changed outside the editor. Compare the two, then choose which to keep.`,
        );
      }
      await change();
    } catch (error) {
      if (error instanceof SkepError) throw error;
      const message = `${path} cannot be written (${messageOf(error)}). Check its permissions and the free disk space.`;
      throw new SkepError('not-saved', message, { cause: error });
    }
    await keepVersion(store, folder, path);
    await store.dropDraft(folder, path);
  });
}

/** Replaces the file in one step, and returns its new digest. */
export async function saveFile(store: SkillStore, folder: string, draft: SkillDraft): Promise<string> {
  const { path, text, base } = draft;
  await changeFile(store, folder, draft, async () => {
    const file = base === null ? await placeNewFile(folder, path) : await resolveSkillFile(folder, path);
    const bytes = encodeLike(base === null ? new Uint8Array() : await readFile(file), text);
    if (bytes.length > LIMITS.definitionBytes) throw fileTooLarge(path);
    await writeFileAtomic(file, bytes);
  });
  return digestOf(text);
}

export function deleteFile(store: SkillStore, folder: string, path: string, base: string): Promise<void> {
  // By its own name, so that deleting a link leaves its target alone.
  return changeFile(store, folder, { path, base }, () => rm(resolve(folder, path)));
}
