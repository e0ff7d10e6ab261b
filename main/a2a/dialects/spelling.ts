import { isRecord } from '../wire.ts';

/** The keys under these belong to the sender, not to the protocol. */
const OPAQUE = new Set(['metadata', 'data']);

/** The protocol has no longer name, so a longer key is not worth the time that respelling takes. */
const LONGEST_NAME = 64;

function respell(value: unknown, spell: (key: string) => string, keepNulls: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => respell(item, spell, keepNulls));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => keepNulls || field !== null)
      .map(([key, field]) => [spell(key), OPAQUE.has(key) ? field : respell(field, spell, keepNulls)]),
  );
}

/** Also drops null fields, which many clients write for "not set". */
export function toCamelCase(value: unknown): unknown {
  const spell = (key: string): string =>
    key.length <= LONGEST_NAME && key.includes('_')
      ? key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase())
      : key;
  return respell(value, spell, false);
}

export function toSnakeCase(value: unknown): unknown {
  return respell(value, (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`), true);
}
