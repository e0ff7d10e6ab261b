import { readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { SkepError, messageOf } from '../base/errors.ts';
import { sizeGuard, walkSkill } from './files.ts';
import { isClutterPath, isHidden } from './layout.ts';
import { sideBySide } from './side-by-side.ts';

export interface LooseFile {
  path: string;
  content: Uint8Array;
  executable?: boolean;
}

/** An archive's files, and the links in it, which are never unpacked. */
export async function readZip(
  name: string,
  archive: Uint8Array,
): Promise<{ files: LooseFile[]; links: string[] }> {
  const { ZipReader, Uint8ArrayReader, Uint8ArrayWriter } = await import('@zip.js/zip.js');
  const reader = new ZipReader(new Uint8ArrayReader(archive), { useWebWorkers: false, checkCrc32: true });
  try {
    const guard = sizeGuard(name);
    const entries = [];
    // The declared sizes can be trusted: the library stops an entry that outgrows its own.
    for await (const entry of reader.getEntriesGenerator()) {
      if (entry.directory || isClutterPath(entry.filename)) continue;
      guard(entry.uncompressedSize);
      entries.push(entry);
    }
    const files = await sideBySide(
      entries.filter(({ symlink }) => !symlink),
      async (entry) => ({
        path: entry.filename,
        content: await entry.getData(new Uint8ArrayWriter()),
        executable: entry.executable,
      }),
    );
    return { files, links: entries.filter(({ symlink }) => symlink).map(({ filename }) => filename) };
  } catch (error) {
    if (error instanceof SkepError) throw error;
    throw new SkepError(
      'bad-zip',
      `${name} cannot be unpacked: ${messageOf(error)}. Get a fresh copy, or unpack it and add the folder.`,
      { cause: error },
    );
  }
}

/** The skill's visible files, inside a folder of its name. */
export async function zipSkill(folder: string): Promise<Uint8Array> {
  const { ZipWriter, Uint8ArrayReader, Uint8ArrayWriter } = await import('@zip.js/zip.js');
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  const guard = sizeGuard(folder);
  const paths: string[] = [];
  for await (const { path, bytes } of walkSkill(folder)) {
    if (bytes === undefined || isHidden(path)) continue;
    guard(bytes);
    paths.push(path);
  }
  await sideBySide(paths, async (path) => {
    const file = join(folder, path);
    const executable = ((await stat(file)).mode & 0o100) !== 0;
    await writer.add(`${basename(folder)}/${path}`, new Uint8ArrayReader(await readFile(file)), {
      executable,
    });
  });
  return writer.close();
}
