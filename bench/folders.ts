import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export function skillFolderIn(
  parent: string,
  name: string,
  runner = 'echo',
  description = `The ${name} skill.`,
) {
  const folder = join(parent, name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, 'SKILL.md'),
    `---\nname: ${name}\ndescription: ${description}\nmetadata:\n  runner: ${runner}\n---\nAnswer briefly.\n`,
  );
  return folder;
}
