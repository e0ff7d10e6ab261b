import { SkepError } from '../base/errors.ts';
import type { Part } from '../tasks/task.ts';
import { readAtMost } from './http.ts';
import { guardedFetch, unreachable } from './outbound.ts';
import type { EdgeSettings } from './settings.ts';

const FETCH_TIMEOUT_MS = 60_000;

/** Replaces each file `uri` with its bytes. Together the files may be as large as one request. */
export async function inlineFiles(parts: Part[], settings: EdgeSettings): Promise<Part[]> {
  const inlined: Part[] = [];
  let used = 0;
  let signal: AbortSignal | undefined;
  for (const part of parts) {
    if (part.kind !== 'file' || 'bytes' in part.file) {
      inlined.push(part);
      continue;
    }
    const url = new URL(part.file.uri);
    if (!['http:', 'https:', 'data:'].includes(url.protocol)) {
      throw new SkepError(
        'invalid-params',
        `Cannot fetch a ${url.protocol} file. Use https, or send its bytes.`,
      );
    }
    signal ??= AbortSignal.timeout(FETCH_TIMEOUT_MS);
    const explain = (error: unknown): never => {
      if (!signal?.aborted) throw error instanceof SkepError ? error : unreachable(url, error);
      throw new SkepError(
        'unreachable',
        `The linked files did not arrive within the limit of ${FETCH_TIMEOUT_MS / 1000} s. Send their bytes.`,
      );
    };
    const response = await guardedFetch(url.href, { signal }, settings.allowPrivateAddresses).catch(explain);
    if (!response.ok || !response.body) {
      await response.body?.cancel();
      throw new SkepError(
        'unreachable',
        `${url.origin}${url.pathname} answered HTTP ${response.status}. Check the file's address, or send its bytes.`,
      );
    }
    const bytes = await readAtMost(response.body, settings.maxRequestBytes, 'The linked files', used).catch(
      explain,
    );
    used += bytes.length;
    const file = {
      name: part.file.name ?? (url.protocol === 'data:' ? undefined : url.pathname.split('/').at(-1)),
      mimeType: part.file.mimeType ?? response.headers.get('content-type')?.split(';')[0],
      bytes: bytes.toString('base64'),
    };
    inlined.push({ ...part, file });
  }
  return inlined;
}
