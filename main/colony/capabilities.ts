import { declaredSkill } from '../code/declared-skill.ts';
import type { Skill } from '../skills/skill.ts';
import type { Member } from './queen/member.ts';

export interface Capability {
  name: string;
  description: string;
  tags: string[];
}

/** A capability is only a name, so the words that describe it are those of the first bee that offers it. */
export function capabilitiesOf(members: Member[]): Capability[] {
  const found = new Map<string, Capability>();
  for (const { record } of members) {
    for (const name of record.capabilities) {
      const words = name.replace(/[_-]+/g, ' ');
      const description = record.description.trim() ? `${words}: ${record.description}` : words;
      if (!found.has(name))
        found.set(name, { name, description, tags: [...new Set([words, ...record.tags])] });
    }
  }
  return [...found.values()].sort((a, b) => a.name.localeCompare(b.name));
}

const MODES = ['text/plain', 'application/json'];

export function skillOf(capability: Capability): Skill {
  const description = capability.description.trim() || capability.name;
  return {
    ...declaredSkill({ ...capability, description, inputModes: MODES, outputModes: MODES }),
    id: capability.name,
  };
}
