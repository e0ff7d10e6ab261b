import { globSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';

const locales = new URL('../../renderer/locales/', import.meta.url);

/** Each key with the values that it interpolates. Chinese has no singular, so plural forms count once. */
function shape(strings, prefix = '') {
  return Object.entries(strings).flatMap(([key, value]) => {
    if (typeof value !== 'string') return shape(value, `${prefix}${key}.`);
    if (key.endsWith('_one')) return [];
    const names = new Set(Array.from(value.matchAll(/{{\s*(\w+)/g), ([, name]) => name));
    return [`${prefix}${key}(${[...names].sort()})`];
  });
}

const read = (path) => shape(JSON.parse(readFileSync(new URL(path, locales), 'utf8'))).sort();
const namespaces = new Set(['en', 'zh-CN'].flatMap((language) => readdirSync(new URL(language, locales))));
// The host's own messages are the English ones.
namespaces.delete('errors.json');

test.each([...namespaces])('%s has the same keys and placeholders in English and Chinese', (file) => {
  expect(read(`zh-CN/${file}`)).toEqual(read(`en/${file}`));
});

test('every error that has Chinese wording is one that the host gives', () => {
  const source = globSync('main/**/*.ts', { cwd: packagePath() })
    .map((file) => readFileSync(packagePath(file), 'utf8'))
    .join();
  const codes = Object.keys(JSON.parse(readFileSync(new URL('zh-CN/errors.json', locales), 'utf8')));
  expect(codes.filter((code) => !source.includes(`'${code}'`))).toEqual([]);
});
