import { createHash } from 'node:crypto';
import type { SkillStore } from '../storage/skill-store.ts';
import type { Skill } from './skill.ts';

export function digestOf(...texts: string[]): string {
  return createHash('sha256').update(JSON.stringify(texts)).digest('hex').slice(0, 12);
}

/** Keeps the text behind `skill.revision`, so that what a task ran can be looked up, and run again after a broken edit. */
export function recordVersion(store: SkillStore, { folder, revision, sources }: Skill): Promise<void> {
  return store.takeVersion(folder, revision, sources);
}
