import { LineCounter, isMap, isScalar, parseDocument, visit, type Document, type YAMLError } from 'yaml';
import { messageOf } from '../base/errors.ts';
import { checkStructure, sizeFault } from '../base/yaml-checks.ts';
import { canonicalName } from './field-names.ts';
import { definitionFormat } from './layout.ts';
import { quoteProse } from './loose-yaml.ts';
import type { DefinitionFile, SkillProblem } from './skill.ts';

export interface Field {
  file: string;
  line: number;
  /** The lines of the keys under it, by canonical name. */
  childLines: Map<string, number>;
  /** The key as written. */
  key: string;
  value: unknown;
  /** The value with numbers and booleans left as typed, so that version `1.10` is not `1.1`. */
  literal: unknown;
}

export interface Definition {
  /** By canonical name. */
  fields: Map<string, Field>;
  body: string;
  problems: SkillProblem[];
}

/** Zero-based lines of a file's YAML; `end` is past the last, and -1 when front matter is never closed. */
export function yamlSpan(name: string, lines: string[]): { start: number; end: number } | undefined {
  if (definitionFormat(name) === 'yaml') {
    // YAML copied from a chat comes with its code fence.
    const end = lines[0]?.startsWith('```') ? lines.findLastIndex((line) => line.startsWith('```')) : 0;
    return end > 0 ? { start: 1, end } : { start: 0, end: lines.length };
  }
  const isFence = (line = ''): boolean => line.trimEnd() === '---';
  const first = lines.findIndex((line) => line.trim() !== '');
  if (!isFence(lines[first])) return undefined;
  return { start: first + 1, end: lines.findIndex((line, index) => index > first && isFence(line)) };
}

const REMEDIES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_INDENT: 'Line up the items of one list or map, and close every bracket.',
  MISSING_CHAR: 'Write "name: value", and close every quote and bracket.',
  MULTILINE_IMPLICIT_KEY: 'Write each field as "name: value", with a plain colon and a space.',
  MULTIPLE_DOCS: 'Remove the extra --- line.',
};

type Report = (severity: SkillProblem['severity'], offset: number, message: string) => void;

function literalValues(document: Document): Record<string, unknown> {
  visit(document, {
    Scalar(place, scalar) {
      if (place !== 'key' && scalar.value !== null) scalar.value = scalar.source ?? scalar.value;
    },
  });
  return document.toJS() as Record<string, unknown>;
}

function parseFields(file: string, source: string, firstLine: number): Omit<Definition, 'body'> {
  const { yaml, quotedLines } = quoteProse(source);
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number =>
    firstLine + lineCounter.linePos(Math.min(offset, yaml.trimEnd().length)).line;
  const fields = new Map<string, Field>();
  const problems = quotedLines.map((line): SkillProblem => ({
    severity: 'warning',
    file,
    line: firstLine + line + 1,
    message: 'This value is not plain YAML text, so it was read as typed. Put it in quotes for other tools.',
  }));
  const report: Report = (severity, offset, message) =>
    problems.push({ severity, file, line: lineAt(offset), message });

  try {
    const options = {
      lineCounter,
      prettyErrors: false,
      uniqueKeys: false,
      merge: true,
      logLevel: 'error',
    } as const;
    const document = parseDocument(yaml, options);
    const { contents, errors } = document;
    // Later errors are mostly echoes of the first.
    if (errors[0]) {
      const { code, message, pos } = errors[0];
      const cause = code === 'MULTIPLE_DOCS' ? 'it holds more than one document' : message;
      const remedy = REMEDIES[code] ?? 'Check the indentation, and put text with punctuation in quotes.';
      report('error', pos[0], `The YAML cannot be read: ${cause}. ${remedy}`);
    } else if (isMap(contents)) {
      checkStructure(document, (offset, message) => report('error', offset, message));
      const values = document.toJS() as Record<string, unknown>;
      const literals = literalValues(document);
      for (const { key: node, value } of contents.items) {
        if (!isScalar(node)) continue;
        const key = String(node.value);
        const line = lineAt(node.range[0]);
        const childLines = new Map(
          (isMap(value) ? value.items : []).flatMap(({ key: child }) =>
            isScalar(child) ? [[canonicalName(String(child.value)), lineAt(child.range[0])] as const] : [],
          ),
        );
        fields.set(canonicalName(key), {
          file,
          line,
          childLines,
          key,
          value: values[key],
          literal: literals[key],
        });
        if (
          key === 'description' &&
          isScalar(value) &&
          value.type === 'PLAIN' &&
          /^\S/.test(value.comment ?? '')
        ) {
          report(
            'warning',
            node.range[0],
            'The text after # is a comment. Put the value in quotes to keep it.',
          );
        }
      }
    } else if (contents && !(isScalar(contents) && contents.value === null)) {
      report('error', contents.range[0], 'The YAML holds no fields. Write each as "name: value".');
    }
  } catch (error) {
    report('error', 0, `The YAML cannot be read: ${messageOf(error)}. Write the values out in full.`);
  }
  if (problems.some(({ severity }) => severity === 'error')) fields.clear();
  return { fields, problems };
}

export function parseDefinition({ name, text }: DefinitionFile): Definition {
  const broken = (line: number, message: string): Definition => ({
    fields: new Map(),
    body: '',
    problems: [{ severity: 'error', file: name, line, message }],
  });
  if (!text.trim()) return broken(1, 'The file is empty. Give it a name and a description, or delete it.');

  const lines = text.split('\n');
  const span = yamlSpan(name, lines);
  if (!span) return { fields: new Map(), body: text.trim(), problems: [] };
  if (span.end === -1) return broken(span.start, 'The front matter never ends. Add a line of --- after it.');
  const yaml = lines.slice(span.start, span.end).join('\n');
  const fault = sizeFault(yaml);
  if (fault) return broken(1, fault);
  const body = definitionFormat(name) === 'yaml' ? '' : lines.slice(span.end + 1).join('\n');
  return { ...parseFields(name, yaml, span.start), body: body.trim() };
}
