import { resultParts } from '../a2a/result-parts.ts';
import type { WireTask } from '../a2a/wire.ts';
import { type Part, textOf } from '../tasks/task.ts';

/** A result's text. Its data and files are shown only where it has none. */
export function resultOf(task: WireTask): string {
  const parts = resultParts(task);
  const describe = (part: Part): string =>
    part.kind === 'data'
      ? JSON.stringify(part.data, null, 2)
      : part.kind === 'file'
        ? `[${part.file.name ?? 'A file'}: use --json to get it]`
        : '';
  return textOf(parts) || parts.map(describe).join('\n');
}
