import { globSync, readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';
import { packagePath } from '../../main/base/package-path.ts';

export const PAGES = globSync(['*.md', 'docs/*.md'], { cwd: packagePath() });

export const textOf = (page: string) => readFileSync(packagePath(page), 'utf8');

export function tokensOf(page: string) {
  return new MarkdownIt().parse(textOf(page), {}).flatMap((token) => [token, ...(token.children ?? [])]);
}

export function blocksOf(page: string, language: string) {
  return tokensOf(page)
    .filter(({ type, info }) => type === 'fence' && info === language)
    .map(({ content }) => content);
}

/** The first block that holds `words`. */
export function blockOf(page: string, language: string, words = '') {
  const block = blocksOf(page, language).find((text) => text.includes(words));
  if (!block) throw new Error(`${page} has no ${language} block with "${words}".`);
  return block;
}
