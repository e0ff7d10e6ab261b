import { isAbsolute, relative, sep } from 'node:path';
import type { Skill } from './skill.ts';

export type DefinitionFormat = Skill['definition']['format'];

export const DEFINITION_NAMES = { yaml: 'skill.yaml', markdown: 'SKILL.md' } as const;

/** Dependencies and what tools leave behind: never searched, listed or copied. */
const CLUTTER = new Set([
  '.git',
  'node_modules',
  '.venv',
  'venv',
  'site-packages',
  '__pycache__',
  '__MACOSX',
  '.DS_Store',
  'Thumbs.db',
]);

export function isClutter(name: string): boolean {
  return CLUTTER.has(name);
}

export function isClutterPath(path: string): boolean {
  return path.split(/[\\/]/).some(isClutter);
}

/** Hidden files such as `.env` hold secrets, so they reach neither a model nor an export. */
export function isHidden(path: string): boolean {
  return path.split(/[\\/]/).some((name) => name.startsWith('.'));
}

/** Which definition a file at a skill's root is, if any. */
export function definitionFormat(name: string): DefinitionFormat | undefined {
  if (/^skill\.ya?ml$/i.test(name)) return 'yaml';
  return /^skill\.md$/i.test(name) ? 'markdown' : undefined;
}

/** Compares the paths as written: resolve links first. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}

/** A name that is safe as an id, a tag and a folder name. Letters of any script stay. */
export function slug(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['skill'];
  return Array.from(words.join('-')).slice(0, 64).join('');
}
