import type { CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import { t } from 'i18next';
import type { FieldName } from '../../../../main/skills/field-names.ts';
import type { RunnerName } from '../../../../main/skills/skill.ts';

export const RUNNERS: RunnerName[] = ['prompt', 'quiz', 'echo'];
export const MEDIA_TYPES = [
  'text/plain',
  'text/markdown',
  'text/html',
  'application/json',
  'application/pdf',
];

/** Each field, with the keys that Skep reads under it. */
const FIELDS: Record<FieldName, string[]> = {
  id: [],
  name: [],
  description: [],
  version: [],
  author: [],
  license: [],
  tags: [],
  examples: [],
  input_modes: [],
  output_modes: [],
  runner: [],
  allowed_tools: [],
  capabilities: [],
  capabilities_detail: [],
  assessment: ['keywords', 'anti_patterns', 'specializations', 'complexity_indicators'],
  performance: ['max_concurrent_requests', 'avg_processing_time_ms'],
  requirements: ['packages', 'system', 'api_keys'],
  documentation: ['overview', 'use_cases', 'input_structure', 'output_format', 'error_handling'],
  compatibility: [],
  metadata: ['runner', 'version', 'author', 'tags'],
};

/** Completes field names, and the values of those that have a fixed set. */
export function completeFields(context: CompletionContext): CompletionResult | null {
  const { doc } = context.state;
  const word = context.matchBefore(/[\w/]*/);
  if (!word || (!word.text && !context.explicit)) return null;
  const before = doc.sliceString(doc.lineAt(word.from).from, word.from);
  const parent = [...doc.sliceString(0, word.from).matchAll(/^(\w+):/gm)].at(-1)?.[1] ?? '';
  const offer = (options: CompletionResult['options']): CompletionResult => ({
    from: word.from,
    options,
    validFor: /^[\w/]*$/,
  });

  if (/^\s*runner:\s+$/.test(before))
    return offer(RUNNERS.map((label) => ({ label, detail: t(`skills:runners.${label}`) })));
  if (before === '') {
    const present = new Set(doc.toString().match(/^\w+(?=:)/gm));
    const missing = Object.keys(FIELDS).filter((name) => !present.has(name));
    return offer(
      missing.map((label) => ({ label, apply: `${label}: `, detail: t(`skills:fields.${label}`) })),
    );
  }
  if (parent.endsWith('put_modes')) return offer(MEDIA_TYPES.map((label) => ({ label })));
  const children = Object.entries(FIELDS).find(([name]) => name === parent)?.[1] ?? [];
  return before.trim() ? null : offer(children.map((label) => ({ label, apply: `${label}: ` })));
}
