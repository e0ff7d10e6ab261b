import { readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { deleteFile, openFile, saveFile } from '../../main/skills/editing.ts';
import { applyForm, readForm } from '../../main/skills/form.ts';
import { loadSkill } from '../../main/skills/load.ts';
import { SkillStore } from '../../main/storage/skill-store.ts';
import { scratchDatabase } from '../support/engine.ts';
import { scratchFolder } from '../support/scratch.ts';

const YAML = `# Tides
name:   tides   # short

# What it does
description: |
  Explains tides.

tags:
- sea # first
- moon

examples:
  - input: When?
    output: Noon.
custom:   { a:  1 }
# The end
`;

describe('the form', () => {
  const edit = (text, edits, name = 'skill.yaml') => applyForm([{ name, text }], edits)[0].text;

  test.each([
    [{ name: 'waves' }, 'name:   tides   # short', 'name: waves # short'],
    [{ description: 'One.\nTwo: 2.' }, '  Explains tides.', '  One.\n  Two: 2.'],
    [{ tags: ['sea', 'sun'] }, '- moon', '- sun'],
    [{ examples: ['When?', 'Where?'] }, 'Noon.\n', 'Noon.\n  - Where?\n'],
    [{ version: '1.10' }, '# The end', 'version: "1.10"\n# The end'],
    [{ tags: [] }, 'tags:\n- sea # first\n- moon\n', ''],
    [{ name: 'tides' }, '', ''],
  ])('%j changes its own lines alone', (edits, before, after) => {
    expect(edit(YAML, edits)).toBe(YAML.replace(before, after));
  });

  test('fields that Agent Skills lacks go under metadata', () => {
    expect(
      edit(
        '---\ndescription: Use when: asked\n  or told\n---\nBody',
        { tags: ['a', 'b'], runner: 'echo' },
        'SKILL.md',
      ),
    ).toBe(
      '---\ndescription: Use when: asked\n  or told\nmetadata:\n  runner: echo\n  tags: a, b\n---\nBody',
    );
  });

  test('an edit goes to the file that set the field', () => {
    const files = [
      { name: 'skill.yaml', text: 'description: d\n' },
      { name: 'SKILL.md', text: '---\nAuthor: a\n---\n\nOld\n' },
    ];
    expect(applyForm(files, { author: 'b', instructions: 'New' })).toEqual([
      files[0],
      { name: 'SKILL.md', text: '---\nAuthor: b\n---\n\nNew\n' },
    ]);
  });

  test('what is typed is what is read back, and the rest stays', async () => {
    const text = fc
      .string({ unit: fc.constantFrom(...'ab1 :#"\'[]{}*&!|>-潮', '\n', '---', ': ') })
      .map((value) => value.trim());
    const words = fc.uniqueArray(fc.stringMatching(/^[a-z1:#[]{1,5}$/), { maxLength: 3 });
    const edits = fc.record(
      {
        name: text,
        description: text,
        version: text,
        author: text,
        instructions: text,
        tags: words,
        examples: words,
      },
      { requiredKeys: [] },
    );
    const file = fc.constantFrom(
      { name: 'skill.yaml', text: YAML },
      { name: 'skill.yaml', text: '{"name": "a", "custom": 1,\n "tags": ["b"]}' },
      { name: 'skill.yaml', text: '---\n  name: a\n  version: 1.0\n  custom:\n' },
      { name: 'SKILL.md', text: '# No front matter\n' },
      {
        name: 'SKILL.md',
        text: '---\nname:\ndescription: Use when: x\n  or y\nmetadata:\ntags: a, b\n---\nBody',
      },
      { name: 'SKILL.md', text: "---\nname: 'a'\nmetadata:\n  version: 1\ndescription: >-\n  x\n  y\n---\n" },
    );
    await fc.assert(
      fc.property(file, edits, (original, changes) => {
        expect(readForm(applyForm([original], changes))).toEqual({ ...readForm([original]), ...changes });
      }),
      { numRuns: 400 },
    );
  });
});

describe('saving', () => {
  async function editing(files) {
    const folder = scratchFolder(files);
    const database = await scratchDatabase();
    const store = new SkillStore(database);
    const save = async (path, text) =>
      saveFile(store, folder, { path, text, base: (await openFile(folder, path)).digest });
    return { folder, store, save };
  }

  test.each([
    ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
    ['a byte order mark', (text) => Buffer.from(`\uFEFF${text}`)],
    ['UTF-16 LE', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['UTF-16 BE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ])('keeps %s', async (_, encode) => {
    const { folder, save } = await editing({ 'skill.yaml': encode(YAML) });
    await save('skill.yaml', `${YAML}author: 潮\n`);
    expect(readFileSync(join(folder, 'skill.yaml'))).toEqual(encode(`${YAML}author: 潮\n`));
    expect(readdirSync(folder)).toEqual(['skill.yaml']);
  });

  test('a change made outside is never overwritten, and the draft stays', async () => {
    const { folder, store } = await editing({ 'skill.yaml': YAML });
    const draft = { path: 'skill.yaml', text: 'mine', base: (await openFile(folder, 'skill.yaml')).digest };
    await store.keepDraft(folder, draft);
    writeFileSync(join(folder, 'skill.yaml'), 'theirs');
    for (const base of [draft.base, null]) {
      await expect(saveFile(store, folder, { ...draft, base })).rejects.toMatchObject({
        code: 'changed-outside',
      });
    }
    expect(readFileSync(join(folder, 'skill.yaml'), 'utf8')).toBe('theirs');
    expect(await store.drafts(folder)).toEqual([draft]);
  });

  test('of two saves from the same text, one is refused', async () => {
    const { folder, store } = await editing({ 'a.md': 'old' });
    const { digest: base } = await openFile(folder, 'a.md');
    const results = await Promise.allSettled(
      ['one', 'two'].map((text) => saveFile(store, folder, { path: 'a.md', text, base })),
    );
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
  });

  test('what a save or a deletion replaces stays in the history', async () => {
    const { folder, store, save } = await editing({ 'skill.yaml': YAML });
    const { revision } = (await loadSkill(folder)).skill;
    await save('skill.yaml', 'description: new');
    expect(await store.versionText(folder, 'skill.yaml', revision)).toBe(YAML);

    const digest = await save('new/notes.md', 'notes');
    await deleteFile(store, folder, 'new/notes.md', digest);
    expect(readdirSync(join(folder, 'new'))).toEqual([]);
    expect(await store.versionText(folder, 'new/notes.md', digest)).toBe('notes');
  });

  test('nothing is written outside the folder', async () => {
    const { folder, store } = await editing({ 'skill.yaml': YAML });
    const outside = scratchFolder();
    symlinkSync(outside, join(folder, 'out'));
    symlinkSync(join(outside, 'new'), join(folder, 'dangling'));
    for (const path of [join(outside, 'x'), 'out/deep/x', 'dangling', 'dangling/x']) {
      await expect(saveFile(store, folder, { path, text: 'x', base: null })).rejects.toThrow(path);
    }
    expect(readdirSync(outside)).toEqual([]);
  });
});
