import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parseDefinition, type Definition, type Field } from './definition.ts';
import { canonicalName } from './field-names.ts';
import { KINDS, type FieldKind } from './field-schemas.ts';
import { abilitiesBeyondModel, composeInstructions, summarise } from './instructions.ts';
import { definitionFormat, slug } from './layout.ts';
import type { DefinitionFile, Skill, SkillProblem, SkillReport } from './skill.ts';
import { digestOf } from './versions.ts';

const PORTABLE_DESCRIPTION_CHARS = 1024;

/** The fields of both files. The first file to set one wins. */
export class MergedFields {
  readonly problems: SkillProblem[];
  readonly #fields = new Map<string, Field>();

  constructor(definitions: Definition[]) {
    this.problems = definitions.flatMap(({ problems }) => problems);
    for (const [name, field] of definitions.flatMap(({ fields }) => [...fields])) {
      if (field.literal === null || field.literal === '') continue;
      const winner = this.#fields.get(name);
      if (!winner) this.#fields.set(name, field);
      else if (!isDeepStrictEqual(comparable(winner), comparable(field))) {
        this.report(
          field,
          `"${field.key}" differs from ${winner.file}, whose value is used. Remove one of them.`,
        );
      }
    }
  }

  get(name: string): Field | undefined {
    return this.#fields.get(name);
  }

  report(
    { file, line }: Pick<Field, 'file' | 'line'>,
    message: string,
    severity: SkillProblem['severity'] = 'warning',
  ): void {
    if (this.problems.some((known) => known.line === line && known.message === message)) return;
    this.problems.push({ severity, file, line, message });
  }

  /** The first of `paths` (`name` or `parent.name`) that is set. A value of the wrong kind is reported. */
  read<Value>(kind: FieldKind<Value>, ...paths: string[]): Value | undefined {
    for (const path of paths) {
      const [name = '', child] = path.split('.');
      const field = this.get(name);
      const literal =
        child === undefined
          ? field?.literal
          : Object.entries(this.read(KINDS.map, name) ?? {}).find(
              ([key]) => canonicalName(key) === child,
            )?.[1];
      if (!field || literal === undefined || literal === null) continue;
      const result = kind.schema.safeParse(literal);
      if (result.success) return result.data;
      // Falling back to another runner would change what the agent does.
      const severity = path.endsWith('runner') ? 'error' : 'warning';
      this.report(
        { file: field.file, line: field.childLines.get(child ?? '') ?? field.line },
        `"${path}" has a value that cannot be used. Write it as ${kind.expected}.`,
        severity,
      );
    }
    return undefined;
  }

  asWritten(): Record<string, unknown> {
    return Object.fromEntries([...this.#fields.values()].map(({ key, value }) => [key, value]));
  }
}

function comparable({ literal }: Field): unknown {
  return KINDS.list.schema.safeParse(literal).data ?? literal;
}

function orElse(list: string[] | undefined, fallback: string): string[] {
  return list?.length ? list : [fallback];
}

function readDescription(fields: MergedFields, body: string, file: string): string {
  const field = fields.get('description');
  const description = fields.read(KINDS.text, 'description');
  if (field && description) {
    if (description.length > PORTABLE_DESCRIPTION_CHARS) {
      fields.report(
        field,
        `The description has ${description.length} characters, and other tools stop at ${PORTABLE_DESCRIPTION_CHARS}. Shorten it.`,
      );
    }
    return description;
  }
  // A file that could not be read may well hold a description.
  if (fields.problems.some(({ severity }) => severity === 'error')) return summarise(body);
  const remedy = 'Add "description:" with what the skill does and when to use it.';
  if (body)
    fields.report({ file, line: 1 }, `There is no description, so the opening text stands in. ${remedy}`);
  else fields.report({ file, line: 1 }, `There is no description. ${remedy}`, 'error');
  return summarise(body);
}

function readAssessment(fields: MergedFields): Skill['assessment'] {
  return {
    keywords: fields.read(KINDS.list, 'assessment.keywords') ?? [],
    antiPatterns: fields.read(KINDS.list, 'assessment.anti_patterns') ?? [],
    specializations: fields.read(KINDS.specializations, 'assessment.specializations') ?? [],
    complexityIndicators: fields.read(KINDS.lists, 'assessment.complexity_indicators') ?? {},
  };
}

/** The files in the order in which they count: the YAML, then the Markdown. */
export function byPrecedence(files: DefinitionFile[]): DefinitionFile[] {
  const rank = ({ name }: DefinitionFile): number => (definitionFormat(name) === 'yaml' ? 0 : 1);
  return files.toSorted((a, b) => rank(a) - rank(b));
}

export function revisionOf(files: DefinitionFile[]): string {
  return digestOf(...byPrecedence(files).map(({ text }) => text));
}

/** Makes a skill of a folder's definition files, without touching the disk. */
export function mergeSkill(folder: string, definitionFiles: DefinitionFile[]): SkillReport {
  const files = byPrecedence(definitionFiles);
  const [main] = files;
  if (!main) return { path: folder, problems: [] };
  const definitions = files.map(parseDefinition);
  const fields = new MergedFields(definitions);
  const body = definitions.find((definition) => definition.body)?.body ?? '';
  const description = readDescription(fields, body, main.name);
  if (!description) return { path: folder, problems: fields.problems };

  const name = fields.read(KINDS.text, 'name')?.replace(/\s+/g, ' ') || basename(folder);
  const declared = {
    inputModes: orElse(fields.read(KINDS.list, 'input_modes'), 'text/plain'),
    outputModes: orElse(fields.read(KINDS.list, 'output_modes'), 'text/plain'),
    allowedTools: fields.read(KINDS.tools, 'allowed_tools') ?? [],
    capabilities: fields.read(KINDS.capabilities, 'capabilities_detail', 'capabilities') ?? [],
  };
  const skill: Skill = {
    folder,
    id: fields.read(KINDS.text, 'id') || slug(name),
    name,
    description,
    version: fields.read(KINDS.text, 'version', 'metadata.version') || '1.0.0',
    author: fields.read(KINDS.people, 'author', 'metadata.author'),
    tags: orElse(fields.read(KINDS.list, 'tags', 'metadata.tags'), slug(name)),
    examples: fields.read(KINDS.examples, 'examples') ?? [],
    runner: fields.read(KINDS.runner, 'runner', 'metadata.runner') ?? 'prompt',
    instructions: body || composeInstructions(name, description, (field) => fields.get(field)?.value),
    ...declared,
    assessment: readAssessment(fields),
    maxConcurrent: fields.read(
      KINDS.count,
      'performance.max_concurrent_requests',
      'performance.concurrent_requests',
    ),
    averageProcessingMs: fields.read(KINDS.number, 'performance.avg_processing_time_ms'),
    beyondModel: abilitiesBeyondModel(declared),
    fields: fields.asWritten(),
    definition: { format: definitionFormat(main.name) ?? 'markdown', text: main.text },
    sources: files,
    revision: revisionOf(files),
  };
  return { path: folder, skill, problems: fields.problems };
}
