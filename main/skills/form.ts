import { Scalar, isMap, isScalar, isSeq, parseDocument, type Document } from 'yaml';
import { z } from 'zod';
import { parseDefinition, yamlSpan } from './definition.ts';
import { KINDS } from './field-schemas.ts';
import { DEFINITION_NAMES, definitionFormat } from './layout.ts';
import { quoteProse } from './loose-yaml.ts';
import { MergedFields, byPrecedence } from './merge.ts';
import type { DefinitionFile } from './skill.ts';

const list = z.array(z.string());

/** The editor's form: values as written, so empty where a default applies. */
export const skillForm = z.object({
  name: z.string(),
  description: z.string(),
  version: z.string(),
  author: z.string(),
  runner: z.string(),
  tags: list,
  examples: list,
  input_modes: list,
  output_modes: list,
  instructions: z.string(),
});
export type SkillForm = z.infer<typeof skillForm>;

type Value = string | string[];

/** The Agent Skills format allows these only under `metadata`, as text. */
const METADATA_FIELDS = new Set(['version', 'author', 'runner', 'tags']);

/** Undefined while a file cannot be parsed, since its fields cannot be changed safely. */
export function readForm(files: DefinitionFile[]): SkillForm | undefined {
  const definitions = byPrecedence(files).map(parseDefinition);
  const fields = new MergedFields(definitions);
  if (files.length === 0 || fields.problems.some(({ severity }) => severity === 'error')) return undefined;
  return {
    name: fields.read(KINDS.text, 'name') ?? '',
    description: fields.read(KINDS.text, 'description') ?? '',
    version: fields.read(KINDS.text, 'version', 'metadata.version') ?? '',
    author: fields.read(KINDS.people, 'author', 'metadata.author') ?? '',
    runner: fields.read(KINDS.runner, 'runner', 'metadata.runner') ?? '',
    tags: fields.read(KINDS.list, 'tags', 'metadata.tags') ?? [],
    examples: fields.read(KINDS.examples, 'examples') ?? [],
    input_modes: fields.read(KINDS.list, 'input_modes') ?? [],
    output_modes: fields.read(KINDS.list, 'output_modes') ?? [],
    instructions: definitions.find(({ body }) => body)?.body ?? '',
  };
}

/** Changes the node that is there, which keeps its comments and its style. */
function assign(document: Document, path: string[], value: Value): void {
  const node = document.getIn(path, true);
  if (value.length === 0) {
    if (node !== undefined) document.deleteIn(path);
  } else if (typeof value === 'string') {
    const scalar = isScalar(node) ? node : new Scalar('');
    scalar.value = String(scalar.value).endsWith('\n') ? `${value}\n` : value;
    if (value.includes('\n') && scalar.type !== 'BLOCK_FOLDED') scalar.type = 'BLOCK_LITERAL';
    document.setIn(path, scalar);
  } else if (isSeq(node)) {
    const meaning = (item: unknown): unknown =>
      KINDS.examples.schema.safeParse([JSON.parse(JSON.stringify(item))]).data?.[0];
    const known = new Map(node.items.map((item) => [meaning(item), item]));
    node.items = value.map((item) => known.get(item) ?? document.createNode(item));
  } else if (path.length > 1 || (isScalar(node) && node.value !== null && path[0] !== 'examples')) {
    assign(document, path, value.join(', '));
  } else {
    document.setIn(path, document.createNode(value));
  }
}

/** Rewrites only the lines of one top-level field, or adds it at the end. Every other byte stays. */
function setField({ name, text }: DefinitionFile, path: string[], value: Value): string {
  const lines = text.split('\n');
  const span = yamlSpan(name, lines);
  if (!span) return value.length === 0 ? text : setField({ name, text: `---\n---\n\n${text}` }, path, value);

  const original = lines.slice(span.start, span.end);
  const { yaml } = quoteProse(original.join('\n'));
  const quoted = yaml.split('\n');
  const { contents } = parseDocument(yaml, { uniqueKeys: false });
  const pairs = isMap(contents) ? contents.items : [];
  const pair = pairs.find(({ key }) => isScalar(key) && key.value === path[0]);
  const lineOf = (offset: number): number => yaml.slice(0, offset).split('\n').length - 1;
  const after = (offset: number): number => lineOf(yaml.slice(0, offset).trimEnd().length) + 1;

  let [start, end] = [0, quoted.length];
  // Only a map that starts its lines can be cut by them; one in braces or indented is rewritten whole.
  const isLineWise = !isMap(contents) || (!contents.flow && /(^|\n)$/.test(yaml.slice(0, contents.range[0])));
  if (isLineWise && pair)
    [start, end] = [lineOf(pair.key.range[0]), after((pair.value ?? pair.key).range[1])];
  else if (isLineWise) end = yaml.trim() ? after(contents?.range[1] || yaml.length) : 0;
  // Prose that was quoted onto its first line left its other lines blank.
  while (quoted[end] === '' && original[end]?.trim()) end += 1;
  if (isLineWise && !pair) start = end;

  const entry: Document = parseDocument(`${quoted.slice(start, end).join('\n')}\n`);
  if (pair && path.length > 1 && !isMap(pair.value)) entry.delete(path[0]);
  assign(entry, path, value);
  const isEmpty = !isMap(entry.contents) || entry.contents.items.length === 0;
  const options = { lineWidth: 0, flowCollectionPadding: false, verifyAliasOrder: false };
  const indentSeq = !quoted.slice(start, end).some((line) => line.startsWith('- '));
  const written = isEmpty
    ? []
    : entry
        .toString({ ...options, indentSeq })
        .trim()
        .split('\n');
  return lines.toSpliced(span.start + start, end - start, ...written).join('\n');
}

/** Where `file` sets a field, under the spelling that it uses. */
function pathIn(file: DefinitionFile, field: string): string[] | undefined {
  const { fields } = parseDefinition(file);
  const own = fields.get(field);
  if (own) return [own.key];
  const metadata = fields.get('metadata');
  return metadata && field in (KINDS.map.schema.safeParse(metadata.value).data ?? {})
    ? [metadata.key, field]
    : undefined;
}

function withField(files: DefinitionFile[], field: string, value: Value): DefinitionFile[] {
  const paths = files.map((file) => pathIn(file, field));
  if (!paths.some(Boolean)) {
    const isMetadata = METADATA_FIELDS.has(field) && definitionFormat(files[0]?.name ?? '') === 'markdown';
    paths[0] = isMetadata ? ['metadata', field] : [field];
  }
  return files.map((file, index) => {
    const path = paths[index];
    return path ? { ...file, text: setField(file, path, value) } : file;
  });
}

function withBody(files: DefinitionFile[], body: string): DefinitionFile[] {
  const markdown = files.find(({ name }) => definitionFormat(name) === 'markdown');
  if (!markdown && !body.trim()) return files;
  const { name, text } = markdown ?? { name: DEFINITION_NAMES.markdown, text: '' };
  const lines = text.split('\n');
  const span = yamlSpan(name, lines);
  // Without front matter, a body that is empty or opens with a rule would not be read as a body.
  const bare = body.trim() && !yamlSpan(name, body.split('\n')) ? [] : ['---', '---', ''];
  const head = span ? [...lines.slice(0, span.end + 1), ''] : bare;
  return [
    ...files.filter((file) => file !== markdown),
    { name, text: [...head, body.trim(), ''].join('\n') },
  ];
}

/** Writes each edit into the files that set its field, keeping their comments and order. */
export function applyForm(files: DefinitionFile[], edits: Partial<SkillForm>): DefinitionFile[] {
  const current = readForm(files);
  if (!current) return files;
  let result = byPrecedence(files);
  for (const field of skillForm.keyof().options) {
    const edit = edits[field];
    const value = typeof edit === 'string' ? edit.trim() : edit?.map((item) => item.trim()).filter(Boolean);
    if (value === undefined || JSON.stringify(value) === JSON.stringify(current[field])) continue;
    result = field === 'instructions' ? withBody(result, String(value)) : withField(result, field, value);
  }
  return result;
}
