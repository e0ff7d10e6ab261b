// A bee takes and gives one JSON value, where an A2A task has parts.
import { isRecord } from '../a2a/wire.ts';
import { textOf, type Part } from '../tasks/task.ts';

/** A data part must hold an object, so any other value travels under `value`, with this mark. */
const WRAPPED = 'skep.wrapped';

export function partsOf(value: unknown): Part[] {
  if (typeof value === 'string') return [{ kind: 'text', text: value }];
  if (isRecord(value)) return [{ kind: 'data', data: value }];
  return [{ kind: 'data', data: { value: value ?? null }, metadata: { [WRAPPED]: true } }];
}

/** Text alone is a string, and one data part is its object. Any mixture is `{text, data, files}`. */
export function valueOf(parts: Part[]): unknown {
  if (parts.every(({ kind }) => kind === 'text')) return textOf(parts);
  const data = parts.flatMap((part) =>
    part.kind === 'data' ? [part.metadata?.[WRAPPED] ? part.data.value : part.data] : [],
  );
  if (parts.length === 1 && data.length === 1) return data[0];
  return {
    text: textOf(parts),
    data,
    files: parts.flatMap((part) => (part.kind === 'file' ? [part.file] : [])),
  };
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value ?? null);
}
