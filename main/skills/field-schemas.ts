import { z } from 'zod';
import { RUNNER_NAMES } from './skill.ts';

// These read `Field.literal`, in which every scalar is a string or null.

const text = z.string().trim();
const number = z.string().transform(Number).pipe(z.number().nonnegative());
const map = z.record(z.string(), z.unknown());

/** `- Translate: hello` is a map to YAML, and a sentence to its author. */
const sentence = z.union([
  text,
  z.record(z.string(), text.nullable()).transform((pairs) =>
    Object.entries(pairs)
      .map(([key, value]) => `${key}: ${value ?? ''}`.trim())
      .join(', '),
  ),
]);

function listOf(item: z.ZodType<string>, split: (text: string) => string[]): z.ZodType<string[]> {
  return z
    .union([z.array(item.nullable()), text.transform(split), z.null().transform(() => [])])
    .transform((items) => [...new Set(items.map((value) => value?.trim() ?? '').filter(Boolean))]);
}

const list = listOf(sentence, (value) => value.split(/[,;，、；\n]/));

const example = z.union([
  z
    .object({ input: z.unknown().refine((input) => input !== undefined) })
    .transform(({ input }) => (typeof input === 'string' ? input : JSON.stringify(input))),
  sentence,
]);

const isSupported = (detail: unknown): boolean =>
  !/^(false|no|off)$/i.test(text.safeParse(map.safeParse(detail).data?.supported ?? detail).data ?? '');

const capabilities = z.union([
  map.transform((details) => Object.keys(details).filter((name) => isSupported(details[name]))),
  list,
]);

const specializations = z
  .array(z.object({ domain: text, confidence_boost: number.default(0) }))
  .transform((items) =>
    items.map(({ domain, confidence_boost }) => ({ domain, confidenceBoost: confidence_boost })),
  );

export interface FieldKind<Value> {
  schema: z.ZodType<Value>;
  /** Completes "Write it as ...". */
  expected: string;
}

const kind = <Value>(schema: z.ZodType<Value>, expected: string): FieldKind<Value> => ({ schema, expected });

export const KINDS = {
  text: kind(sentence, 'text'),
  people: kind(z.union([sentence, list.transform((names) => names.join(', '))]), 'text'),
  list: kind(list, 'a list of words, such as [one, two]'),
  lists: kind(z.record(z.string(), list), 'named lists, such as "simple: [one, two]"'),
  map: kind(map, 'indented "name: value" lines'),
  count: kind(number.pipe(z.int().positive()), 'a whole number above zero'),
  number: kind(number, 'a number with no unit'),
  runner: kind(text.toLowerCase().pipe(z.enum(RUNNER_NAMES)), `one of ${RUNNER_NAMES.join(', ')}`),
  examples: kind(
    listOf(example, (value) => value.split('\n')),
    'a list of requests',
  ),
  // Spaces inside brackets belong to the tool, as in `Bash(git add:*) Read`.
  tools: kind(
    listOf(sentence, (value) => value.match(/[^\s,(]+(\([^()]*\))?/g) ?? []),
    'a list of tool names',
  ),
  capabilities: kind(capabilities, 'a list or a map of capabilities'),
  specializations: kind(specializations, 'a list of "domain" and "confidence_boost" pairs'),
};
