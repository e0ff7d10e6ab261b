import { t } from 'i18next';
import { transfer, type Inputs } from '../../../api/client.ts';
import { formatBytes } from '../../../kit/index.ts';

export type Source = Inputs['skills']['preview']['source'];

/** The host's limits for a skill folder. */
const UPLOAD_BYTES = 200 * 2 ** 20;
const UPLOAD_FILES = 5_000;
/** The host leaves these out too. Skipping them here saves reading them at all. */
const BULKY_FOLDERS = /(^|\/)(\.git|node_modules|\.?venv)\//;

interface PlacedFile {
  path: string;
  file: File;
}

async function upload(placed: AsyncIterable<PlacedFile> | PlacedFile[]): Promise<Source> {
  const form = new FormData();
  let files = 0;
  let bytes = 0;
  for await (const { path, file } of placed) {
    if (BULKY_FOLDERS.test(path)) continue;
    files += 1;
    bytes += file.size;
    if (bytes > UPLOAD_BYTES || files > UPLOAD_FILES) {
      throw new Error(t('skills:add.tooLarge', { size: formatBytes(UPLOAD_BYTES), files: UPLOAD_FILES }));
    }
    form.append(encodeURIComponent(path), file);
  }
  return (await (await transfer('upload', form)).json()) as Source;
}

async function* filesUnder(entries: FileSystemEntry[]): AsyncGenerator<PlacedFile> {
  for (const entry of entries) {
    const path = entry.fullPath.slice(1);
    if (entry.isFile) {
      yield { path, file: await new Promise((...settle) => (entry as FileSystemFileEntry).file(...settle)) };
    } else if (!BULKY_FOLDERS.test(`${path}/`)) {
      const reader = (entry as FileSystemDirectoryEntry).createReader();
      const nextBatch = (): Promise<FileSystemEntry[]> =>
        new Promise((...settle) => reader.readEntries(...settle));
      for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch())
        yield* filesUnder(batch);
    }
  }
}

/** Paths where the desktop shell knows them all, and otherwise the content. */
export async function sourcesOf(files: File[], entries: FileSystemEntry[] = []): Promise<Source[]> {
  const paths = files.flatMap((file) => window.skep?.pathOf(file) || []);
  // A skill's two definition files, dropped together, are one skill.
  const areDefinitions = files.length > 1 && files.some(({ name }) => /^skill\.(md|ya?ml)$/i.test(name));
  if (paths.length === files.length && !areDefinitions) return paths;
  const loose = files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  return [await upload(entries.length > 0 ? filesUnder(entries) : loose)];
}

/** Call it during the drop event: afterwards the browser empties the transfer. */
export function droppedSources({ files, items }: DataTransfer): Promise<Source[]> {
  return sourcesOf(
    [...files],
    [...items].flatMap((item) => item.webkitGetAsEntry() ?? []),
  );
}
