import { SkepError } from '../base/errors.ts';
import type { SkillDefinition } from '../bindu/contract.ts';
import { DEFINITION_NAMES, slug } from '../skills/layout.ts';
import { mergeSkill } from '../skills/merge.ts';
import type { Skill } from '../skills/skill.ts';

/**
 * A skill that a program declares. Its definition file counts first, where one came along, because Bindu's SDK
 * fills the other fields with placeholders.
 */
export function declaredSkill(
  declared: Pick<SkillDefinition, 'name' | 'description'> & Partial<SkillDefinition>,
): Skill {
  const { name, description, tags, inputModes, outputModes, version, author, rawContent, format } = declared;
  const fields = {
    name,
    description,
    tags,
    input_modes: inputModes,
    output_modes: outputModes,
    version,
    author,
  };
  const plain = { name: DEFINITION_NAMES.markdown, text: `---\n${JSON.stringify(fields, null, 2)}\n---\n` };
  const files =
    format === 'markdown'
      ? [{ name: DEFINITION_NAMES.markdown, text: rawContent ?? '' }]
      : [{ name: DEFINITION_NAMES.yaml, text: rawContent ?? '' }, plain];
  const fromFile = rawContent ? mergeSkill(slug(name), files).skill : undefined;
  const skill = fromFile ?? mergeSkill(slug(name), [plain]).skill;
  if (!skill) throw new SkepError('skill-broken', `The skill "${name}" has no description. Give it one.`);
  return { ...skill, folder: '' };
}
