import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import { claimFolder } from './import.ts';
import { DEFINITION_NAMES, slug } from './layout.ts';

export const newSkill = z.object({
  template: z.enum(['instructions', 'handbook', 'bindu']),
  name: z.string().trim().min(1).max(200),
  description: z.string().trim().min(1).max(1024),
});
type NewSkill = z.infer<typeof newSkill>;

const yaml = (fields: object): string => stringify(fields, { lineWidth: 0 });

const STEPS = `## How to work

1. If something essential is missing from the request, ask for it.
2. Answer in the language of the request, with the result first.
3. Say so when you are not sure.
`;

const HANDBOOK_STEPS = `## How to work

1. Read references/handbook.md before you answer.
2. Answer from it alone, and name the section that you used.
3. If it does not cover the question, say so.
`;

function filesOf({ template, name: title, description }: NewSkill): Record<string, string> {
  const name = slug(title);
  const opening = `---\n${yaml({ name, description })}---\n\n# ${title}\n\n${description}\n\n`;
  switch (template) {
    case 'instructions':
      return { [DEFINITION_NAMES.markdown]: opening + STEPS };
    case 'handbook':
      return {
        [DEFINITION_NAMES.markdown]: opening + HANDBOOK_STEPS,
        'references/handbook.md': '# Handbook\n\nReplace this with the text that the agent answers from.\n',
      };
    case 'bindu':
      return {
        [DEFINITION_NAMES.yaml]: yaml({
          id: `${name}-v1`,
          name,
          version: '1.0.0',
          description,
          tags: [name],
          input_modes: ['text/plain'],
          output_modes: ['text/plain'],
          assessment: { keywords: name.split('-') },
        }),
        [DEFINITION_NAMES.markdown]: `---\n${yaml({ name })}---\n\n# ${title}\n\n${description}\n\n${STEPS}`,
      };
  }
}

/** Writes a new skill under `intoFolder` and returns its folder. */
export async function createSkill(intoFolder: string, skill: NewSkill): Promise<string> {
  const folder = await claimFolder(intoFolder, slug(skill.name));
  for (const [path, text] of Object.entries(filesOf(skill))) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  return folder;
}
