import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { LIMITS } from '../../main/base/limits.ts';
import { loadSkill } from '../../main/skills/load.ts';
import { quoteProse } from '../../main/skills/loose-yaml.ts';
import { mergeSkill } from '../../main/skills/merge.ts';
import { scratchFolder } from '../support/scratch.ts';

const CLEAN =
  '---\nname: tides\ndescription: Explains tides, 潮汐.\n---\n\n# Tides\n\nBe brief.\n\n---\n\nMore.\n';
const load = (files) => loadSkill(scratchFolder(files));
const fromYaml = (text) => mergeSkill('/skills/tides', [{ name: 'skill.yaml', text }]);
const fromMarkdown = (text) => mergeSkill('/skills/tides', [{ name: 'SKILL.md', text }]);

describe('a file as people save it', () => {
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  test.each([
    ['a byte order mark', 'SKILL.md', `\uFEFF${CLEAN}`],
    ['UTF-16 LE', 'SKILL.md', utf16(CLEAN.replaceAll('\n', '\r\n'))],
    ['UTF-16 BE', 'SKILL.md', utf16(CLEAN).swap16()],
    ['CRLF', 'SKILL.md', CLEAN.replaceAll('\n', '\r\n')],
    ['a lower-case name', 'skill.md', CLEAN],
    ['an upper-case name', 'SKILL.MD', CLEAN],
    ['blank lines first', 'SKILL.md', `\n\n${CLEAN}`],
    [
      'spaces after the fences',
      'SKILL.md',
      CLEAN.replace('---\nname', '--- \nname').replace('.\n---', '.\n---  '),
    ],
    ['no-break spaces', 'SKILL.md', CLEAN.replaceAll(': ', ':\u00A0')],
    ['capitalised keys', 'SKILL.md', CLEAN.replace('name', 'Name').replace('description', 'Description')],
  ])('%s gives the clean result', async (_, name, content) => {
    expect(await load({ [name]: content })).toMatchObject({
      skill: {
        name: 'tides',
        description: 'Explains tides, 潮汐.',
        instructions: '# Tides\n\nBe brief.\n\n---\n\nMore.',
      },
      problems: [],
    });
  });

  test('YAML in a code fence is read', () => {
    expect(fromYaml('```yaml\ndescription: d\n```\n')).toMatchObject({
      skill: { description: 'd' },
      problems: [],
    });
  });

  test('a legacy encoding is refused at its line', async () => {
    const { skill, problems } = await load({
      'skill.yaml': Buffer.from('name: a\ndescription: café\n', 'latin1'),
    });
    expect(skill).toBeUndefined();
    expect(problems).toMatchObject([
      { severity: 'error', file: 'skill.yaml', line: 2, message: expect.stringMatching(/save it as UTF-8/) },
    ]);
  });
});

describe('text that YAML would refuse or misread', () => {
  test.each([
    'Use when: the user asks about tides',
    'Ends in a colon:',
    '[beta] Explains tides',
    '[draft]',
    '{place} tides explained',
    '"Spring" tides explained',
    '`tide` explains tides',
    '@harbour explains tides',
    '**Always** explain tides',
    '*Tides* explained',
    '!important Explains tides',
    '&more Explains tides',
    'Explains --- and nothing: more',
  ])('%s', (description) => {
    const { skill, problems } = fromMarkdown(
      `---\nname: tides\ndescription: ${description}\nversion: 2\n---\nBody`,
    );
    expect(skill).toMatchObject({ description, version: '2', instructions: 'Body' });
    expect(problems).toMatchObject([{ severity: 'warning', file: 'SKILL.md', line: 3 }]);
  });

  test('over several lines, and in a list', () => {
    const { skill } = fromYaml(
      'description: Tides.\n  Use when: asked.\nexamples:\n  - Translate: high water\n  - [urgent] when is low water?\n',
    );
    expect(skill).toMatchObject({
      description: 'Tides. Use when: asked.',
      examples: ['Translate: high water', '[urgent] when is low water?'],
    });
  });

  test('text lost to a comment is pointed out', () => {
    expect(fromYaml('description: Fixes bug #12 fast\n').problems).toMatchObject([
      { line: 1, message: expect.stringMatching(/after #/) },
    ]);
  });

  test('numbers stay as typed', () => {
    expect(
      fromYaml('id: 007\nname: 2048\nversion: 1.10\ndescription: true\ntags: [1e3, no]').skill,
    ).toMatchObject({
      id: '007',
      name: '2048',
      version: '1.10',
      description: 'true',
      tags: ['1e3', 'no'],
    });
  });

  test.each([
    'tags: sea, moon',
    'tags: "sea,moon"',
    'tags: 　sea，moon',
    'metadata:\n  tags: sea, moon, sea',
  ])('%s', (tags) => {
    expect(fromYaml(`description: d\n${tags}`).skill?.tags).toEqual(['sea', 'moon']);
  });

  test('well-formed YAML is never rewritten', async () => {
    const styles = fc.record({
      lineWidth: fc.constantFrom(0, 20),
      indentSeq: fc.boolean(),
      collectionStyle: fc.constantFrom('any', 'flow'),
    });
    const fields = fc.dictionary(
      fc.constantFrom('tags', 'examples', 'a', 'b'),
      fc.jsonValue({ maxDepth: 3 }),
    );
    await fc.assert(
      fc.property(fields, fc.string(), styles, (values, description, style) => {
        expect(quoteProse(stringify({ description, ...values }, style)).quotedLines).toEqual([]);
      }),
      { numRuns: 500 },
    );
  });
});

describe('faults', () => {
  test.each([
    ['an empty file', '', 1, /empty/],
    ['no description', 'name: a\n', 1, /Add "description:"/],
    ['a tab', 'description: d\ntags:\n\t- a\n', 3, /Indent with spaces/],
    ['a repeated key', 'description: d\nname: a\nname: b\n', 3, /"name" is set twice/],
    ['an open bracket', 'description: d\ntags: [a, b\n', 2, /close every bracket/],
    ['an open quote', 'name: a\ndescription: "d\n', 2, /close every quote/],
    ['a field indented by mistake', 'name: a\n  description: d\n', 1, /indentation/],
    ['a list for a file', '- a\n- b\n', 1, /no fields/],
    ['an unknown runner', 'description: d\nrunner: qiuz\n', 2, /prompt, quiz, echo/],
  ])('%s names its line and remedy', (_, text, line, message) => {
    expect(fromYaml(text).problems).toEqual([
      { severity: 'error', file: 'skill.yaml', line, message: expect.stringMatching(message) },
    ]);
  });

  test('unclosed front matter is not taken for a body', () => {
    expect(fromMarkdown('---\nname: a\n\nBody').problems[0]?.message).toMatch(/never ends/);
  });

  test('aliases that multiply or contain themselves are refused', () => {
    const levels = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
    expect(fromYaml(['description: d', 'a0: &a0 [x]', ...levels].join('\n')).skill).toBeUndefined();
    expect(fromYaml('description: d\nloop: &loop [*loop]').skill).toBeUndefined();
  });

  test('an oversized definition and a missing folder are reported', async () => {
    const folder = scratchFolder({ 'SKILL.md': 'a'.repeat(LIMITS.definitionBytes + 1) });
    expect((await loadSkill(folder)).problems[0]?.message).toMatch(/larger than 2 MiB/);
    expect((await loadSkill(join(folder, 'gone'))).problems[0]?.message).toMatch(/Put it back/);
  });

  test('any text gives a skill or an error on one of its lines', async () => {
    const piece = fc.constantFrom(
      ...'---\n|\n|\n  |- |: |description: |tags: |metadata:|[|]|{|"|#|*a|&a |x|1|\t|? '.split('|'),
    );
    await fc.assert(
      fc.property(
        fc.array(piece, { maxLength: 25, size: 'max' }),
        fc.constantFrom(fromYaml, fromMarkdown),
        (pieces, read) => {
          const text = pieces.join('');
          const { skill, problems } = read(text);
          expect(Boolean(skill?.description) || problems.some(({ severity }) => severity === 'error')).toBe(
            true,
          );
          expect(problems.filter(({ line }) => line < 1 || line > text.split('\n').length)).toEqual([]);
        },
      ),
      { numRuns: 1000 },
    );
  });
});

describe('merging', () => {
  test('the YAML wins, the Markdown fills in, and only a real difference is reported', async () => {
    const { skill, problems } = await load({
      'skill.yaml': 'name: tides\ndescription: d\ntags: [a, b]\n',
      'SKILL.md': '---\nname: waves\ntags: a, b\nauthor: Harbour office\n---\nBody',
    });
    expect(skill).toMatchObject({ name: 'tides', author: 'Harbour office', instructions: 'Body' });
    expect(problems).toMatchObject([{ severity: 'warning', file: 'SKILL.md', line: 2 }]);
  });

  test('a broken file leaves the other in use', async () => {
    const { skill, problems } = await load({ 'skill.yaml': 'tags: [a', 'SKILL.md': CLEAN });
    expect(skill?.name).toBe('tides');
    expect(problems).toMatchObject([{ severity: 'error', file: 'skill.yaml' }]);
  });

  test('without front matter, the folder and the opening text stand in', () => {
    const { skill, problems } = fromMarkdown('# Title\nExplains\ntides.\n\nMore.');
    expect(skill).toMatchObject({
      id: 'tides',
      name: 'tides',
      tags: ['tides'],
      description: 'Explains tides.',
    });
    expect(problems).toMatchObject([{ severity: 'warning' }]);
  });

  test("Bindu's fields are read, and become instructions", () => {
    const { skill, problems } = fromYaml(`skill_id: t-1
description: Explains tides.
allowed-tools: Bash(git add:*) Read
input_modes: [audio/wav]
examples: [{ input: When is high water?, output: At noon. }]
capabilities_detail: { web_search: { supported: true }, memory: { supported: false }, topics: [sea] }
performance: { concurrent_requests: 3, avg_processing_time_ms: 150 }
documentation: { overview: Use the almanac. }
assessment: { keywords: [tide, tide], specializations: [{ domain: sea, confidence_boost: 0.3 }] }
custom: 1`);
    expect(problems).toEqual([]);
    expect(skill).toMatchObject({
      id: 't-1',
      allowedTools: ['Bash(git add:*)', 'Read'],
      examples: ['When is high water?'],
      capabilities: ['web_search', 'topics'],
      maxConcurrent: 3,
      averageProcessingMs: 150,
      assessment: { keywords: ['tide'], specializations: [{ domain: 'sea', confidenceBoost: 0.3 }] },
      beyondModel: ['web access', 'audio', 'running code'],
      fields: { custom: 1 },
    });
    expect(skill?.instructions).toMatch(/Explains tides.*Use the almanac.*At noon/s);
  });
});

test('a definition may hold a long text, but not so many fields that reading them would hold up the host', () => {
  const many = (count, line) =>
    `name: tides\ndescription: d\n${Array.from({ length: count }, (_, n) => line(n)).join('')}`;
  const refusal = [{ severity: 'error', message: expect.stringContaining('4,000 fields') }];
  expect(fromYaml(many(100_000, (n) => `k${n}: v\n`)).problems).toMatchObject(refusal);
  expect(fromYaml(many(100_000, (n) => (n ? `k${n}, ` : 'tags: ['))).problems).toMatchObject(refusal);
  expect(fromYaml(many(4_000, (n) => `k${n}: v\n`)).skill).toBeDefined();
  expect(fromYaml(many(100_000, (n) => (n ? `  Line: ${n}\n` : 'instructions: |\n'))).skill).toBeDefined();
});
