import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import type { SkillSource } from '../skills/source.ts';
import type { LooseFile } from '../skills/zip.ts';

const KEPT_MS = 30 * 60_000;

/** A path on the host, or the files that a browser has sent. */
export const sourceName = z.union([z.string().min(1), z.object({ upload: z.string() })]);
export type SourceName = z.infer<typeof sourceName>;

/** Holds a browser's drop while its owner chooses what to add, so that it is sent once. */
export class Uploads {
  readonly #held = new LRUCache<string, LooseFile[]>({
    max: 100,
    maxSize: 2 * LIMITS.skillBytes,
    sizeCalculation: (files) => files.reduce((bytes, { content }) => bytes + content.length, 1),
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  keep(files: LooseFile[]): SourceName {
    const upload = randomUUID();
    this.#held.set(upload, files);
    return { upload };
  }

  sourceOf(name: SourceName): SkillSource {
    const source = typeof name === 'string' ? name : this.#held.get(name.upload);
    if (source) return source;
    throw new SkepError('upload-gone', 'Skep no longer holds the files that you dropped. Drop them again.');
  }

  forget(name: SourceName): void {
    if (typeof name !== 'string') this.#held.delete(name.upload);
  }
}
