/** The top-level fields that Skep reads. */
const FIELD_NAMES = [
  'id',
  'name',
  'description',
  'version',
  'author',
  'license',
  'tags',
  'examples',
  'input_modes',
  'output_modes',
  'runner',
  'allowed_tools',
  'capabilities',
  'capabilities_detail',
  'assessment',
  'performance',
  'requirements',
  'documentation',
  'compatibility',
  'metadata',
] as const;

export type FieldName = (typeof FIELD_NAMES)[number];

/** One spelling for `allowed-tools`, `allowedTools` and `Allowed_Tools`. */
export function canonicalName(key: string): string {
  const name = key
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[- ]/g, '_')
    .toLowerCase();
  return name === 'skill_id' ? 'id' : name;
}

export function isFieldName(name: string): name is FieldName {
  return FIELD_NAMES.some((known) => known === name);
}
