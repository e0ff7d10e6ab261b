import { useState } from 'react';
import type { OpenFile } from './use-workspace.ts';

/**
 * Counts the times that another program has changed a definition as it is shown. Typing changes only the text,
 * and saving only the digest, so it is a change of both at once.
 */
export function useOutsideChanges(files: OpenFile[]): number {
  const definitions = files.filter(({ disk }) => disk.isDefinition);
  const digests = definitions.flatMap(({ disk }) => disk.digest ?? []).join();
  const texts = definitions.map(({ text }) => text).join('');
  const [seen, setSeen] = useState({ digests, texts, count: 0 });
  const [newOnDisk, newAsShown] = [digests !== seen.digests, texts !== seen.texts];
  if (newOnDisk || newAsShown)
    setSeen({ digests, texts, count: seen.count + Number(newOnDisk && newAsShown) });
  return seen.count;
}
