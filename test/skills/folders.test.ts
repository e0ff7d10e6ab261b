import { mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../main/base/limits.ts';
import { listSkillFiles, readSkillFile } from '../../main/skills/files.ts';
import { findSkills } from '../../main/skills/find.ts';
import { importSkills, previewSkills } from '../../main/skills/import.ts';
import { loadSkill } from '../../main/skills/load.ts';
import { createSkill, newSkill } from '../../main/skills/templates.ts';
import { watchSkill } from '../../main/skills/watch.ts';
import { zipSkill } from '../../main/skills/zip.ts';
import { scratchFolder } from '../support/scratch.ts';

const skill = (name) => `---\nname: ${name}\ndescription: About ${name}.\n---\nBody\n`;
const upload = (path, content) => ({ path, content: Buffer.from(content) });
const names = (reports) => reports.map((report) => report.skill?.name);
const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

async function zip(...entries) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, dataDescriptor: false });
  for (const [path, text, options] of entries) await writer.add(path, new TextReader(text), options);
  return Buffer.from(await writer.close());
}

function withDeclaredSize(archive, size) {
  archive.writeUInt32LE(size, 22);
  archive.writeUInt32LE(size, archive.indexOf('PK\x01\x02') + 24);
  return archive;
}

describe('finding', () => {
  test('the scan is bounded, skips dependencies and stops at each skill', async () => {
    const root = scratchFolder({
      '.claude/skills/a/SKILL.md': skill('a'),
      'b/skill.yml': 'description: d',
      'b/examples/inner/SKILL.md': skill('inner'),
      'node_modules/c/SKILL.md': skill('c'),
      '1/2/3/4/5/6/7/8/SKILL.md': skill('deepest'),
      '1/2/3/4/5/6/7/x/9/SKILL.md': skill('too-deep'),
    });
    expect(names(await findSkills(root))).toEqual(['a', 'deepest', 'b']);
    expect(names(await findSkills(join(root, 'b/skill.yml')))).toEqual(['b']);
  });

  test('linked folders are followed once, and loops end', async () => {
    const base = scratchFolder({
      'root/a/SKILL.md': skill('a'),
      'elsewhere/SKILL.md': skill('linked'),
      'other/SKILL.md': skill('other'),
    });
    for (const [link, target] of Object.entries({
      0: 'a',
      b: '../elsewhere',
      loop: '.',
      up: '..',
      broken: 'gone',
    })) {
      symlinkSync(target, join(base, 'root', link));
    }
    expect((await findSkills(join(base, 'root'))).map(({ path }) => relative(base, path))).toEqual([
      'root/a',
      'root/b',
    ]);
  });

  test('a project without a skill and a wrong path have their own codes', async () => {
    const root = scratchFolder({ 'package.json': '{}', 'notes.md': '# Notes', 'bee.yaml': 'description: d' });
    for (const source of [
      root,
      join(root, 'notes.md'),
      join(root, 'bee.yaml'),
      [upload('app/package.json', '{}')],
      [],
    ]) {
      await expect(importSkills(source, scratchFolder())).rejects.toMatchObject({ code: 'no-skill' });
    }
    await expect(findSkills(join(root, 'gone'))).rejects.toMatchObject({ code: 'no-such-path' });
  });
});

describe('importing', () => {
  test('a copy leaves out clutter, says which links it left out, and overwrites nothing', async () => {
    const base = scratchFolder({
      'a/SKILL.md': skill('a'),
      'a/.git/HEAD': '',
      'a/ref/x.md': 'x',
      secret: 's',
    });
    symlinkSync('../secret', join(base, 'a/out'));
    symlinkSync('ref/x.md', join(base, 'a/in'));
    const into = scratchFolder({ 'a/mine': '' });
    const [report] = await importSkills(join(base, 'a'), into);
    expect(report.skill.folder).toBe(join(into, 'a-2'));
    expect(filesIn(report.path)).toEqual(['SKILL.md', 'in', 'ref', 'ref/x.md']);
    expect(report.problems).toMatchObject([{ severity: 'warning', file: 'out' }]);
  });

  test('only the chosen skills are copied, and a broken one is reported', async () => {
    const source = [
      upload('all/a/SKILL.md', skill('a')),
      upload('all/b/SKILL.md', skill('b')),
      upload('all/c/skill.yaml', ''),
    ];
    const { linkable, found } = await previewSkills(source);
    expect([linkable, ...found.map(({ place }) => place)]).toEqual([false, 'all/a', 'all/b', 'all/c']);
    const into = scratchFolder();
    const reports = await importSkills(source, into, ['all/b', 'all/c']);
    expect(reports).toMatchObject([
      { skill: { name: 'b' } },
      { path: 'all/c', problems: [{ severity: 'error' }] },
    ]);
    expect(readdirSync(into)).toEqual(['b']);
  });

  test.each(['SKILL.md', 'SKILL (1).md', 'tides.md'])(
    'a lone %s comes without its neighbours',
    async (name) => {
      const downloads = scratchFolder({ [name]: skill('tides'), 'bank.txt': '' });
      const into = scratchFolder();
      await importSkills(join(downloads, name), into);
      expect(filesIn(into)).toEqual(['tides', 'tides/SKILL.md']);
    },
  );

  test('archives from macOS and Windows unpack, and their links do not', async () => {
    const archive = await zip(
      ['a\\SKILL.md', skill('a')],
      ['__MACOSX/a/SKILL.md', 'junk'],
      ['a/link', '../../secret', { unixMode: 0o120777 }],
    );
    const into = scratchFolder();
    const reports = await importSkills([upload('a.zip', archive)], into);
    expect(reports).toMatchObject([{ skill: { name: 'a' }, problems: [{ file: 'link' }] }]);
    expect(filesIn(into)).toEqual(['a', 'a/SKILL.md']);
  });

  test('several archives or files can be dropped at once', async () => {
    const source = [
      upload('a.zip', await zip(['SKILL.md', skill('a')])),
      upload('b.skill', await zip(['b/SKILL.md', skill('b')])),
    ];
    expect(names(await importSkills(source, scratchFolder()))).toEqual(['a', 'b']);
    const pair = [upload('SKILL.md', 'Body'), upload('skill.yaml', 'name: pair\ndescription: d')];
    expect(await importSkills(pair, scratchFolder())).toMatchObject([
      { skill: { name: 'pair', instructions: 'Body' } },
    ]);
  });

  test('no name leads outside, and nothing is left behind', async () => {
    const outside = scratchFolder();
    const escape = `../../../../../../..${outside}/escaped`;
    const into = scratchFolder();
    const archive = await zip(['SKILL.md', skill('a')], [escape.replaceAll('..', 'XX'), 'x']);
    const hostile = Buffer.from(archive.toString('latin1').replaceAll('XX/', '../'), 'latin1');
    await expect(importSkills([upload('a.zip', hostile)], into)).rejects.toMatchObject({ code: 'bad-zip' });
    await expect(
      importSkills([upload('SKILL.md', skill('a')), upload(escape, 'x')], into),
    ).rejects.toMatchObject({ code: 'outside-skill' });
    expect([...filesIn(outside), ...filesIn(into)]).toEqual([]);
  });

  test('an archive that is too large, lies about its size or is cut short is refused', async () => {
    const make = () => zip(['SKILL.md', skill('a') + ' '.repeat(100_000)]);
    for (const [archive, code] of [
      [withDeclaredSize(await make(), LIMITS.skillBytes + 1), 'skill-too-large'],
      [withDeclaredSize(await make(), 10), 'bad-zip'],
      [(await make()).subarray(0, 100), 'bad-zip'],
    ]) {
      await expect(importSkills([upload('a.zip', archive)], scratchFolder())).rejects.toMatchObject({ code });
    }
  });

  test('an export imports as the same skill, without hidden files', async () => {
    const folder = scratchFolder({ 'SKILL.md': skill('a'), '.env': 'KEY=1', '参考/x.md': 'x' });
    writeFileSync(join(folder, 'run.sh'), '', { mode: 0o755 });
    const [copy] = await importSkills([upload('a.zip', await zipSkill(folder))], scratchFolder());
    expect(copy.skill.revision).toBe((await loadSkill(folder)).skill.revision);
    expect(filesIn(copy.path)).toEqual(['SKILL.md', 'run.sh', '参考', '参考/x.md']);
    expect(statSync(join(copy.path, 'run.sh')).mode & 0o100).toBe(0o100);
  });

  test.each(newSkill.shape.template.options)(
    'the %s template makes a skill with no problems',
    async (template) => {
      const folder = await createSkill(scratchFolder(), {
        template,
        name: '../Tide 表',
        description: 'Use when: asked',
      });
      expect(await loadSkill(folder)).toMatchObject({
        skill: { name: 'tide-表', description: 'Use when: asked' },
        problems: [],
      });
    },
  );
});

describe("a model's view of the files", () => {
  function linkedSkill() {
    const base = scratchFolder({
      'a/SKILL.md': '',
      'a/ref/forms.md': 'forms',
      'a/.env': 'KEY',
      'a/logo.png': Buffer.from([137, 0]),
      'a-secret/key': 's',
    });
    for (const [link, target] of Object.entries({ out: '../a-secret', env: '.env', 'ref/loop': '..' })) {
      symlinkSync(target, join(base, 'a', link));
    }
    return join(base, 'a');
  }

  test('the list is capped, shallowest first', async () => {
    const folder = linkedSkill();
    expect((await listSkillFiles(folder)).files.map(({ path }) => path)).toEqual([
      'SKILL.md',
      'logo.png',
      'ref/forms.md',
    ]);
    expect(await listSkillFiles(folder, 1)).toEqual({
      files: [{ path: 'SKILL.md', bytes: 0 }],
      truncated: true,
    });
  });

  test.each(['ref/forms.md', 'REF/FORMS.md', './ref\\forms.md'])('%s is read', async (path) => {
    expect(await readSkillFile(linkedSkill(), path)).toBe('forms');
  });

  test.each([
    ['../a-secret/key', 'outside-skill'],
    ['OUT/key', 'outside-skill'],
    ['.env', 'outside-skill'],
    ['env', 'outside-skill'],
    ['ref', 'no-such-file'],
    ['nul\0', 'no-such-file'],
    ['logo.png', 'not-text'],
  ])('%j is refused', async (path, code) => {
    await expect(readSkillFile(linkedSkill(), path)).rejects.toMatchObject({ code });
  });
});

test('a watch sees atomic saves and a replaced folder', async () => {
  const folder = scratchFolder({ 'SKILL.md': skill('one') });
  let latest;
  const watch = watchSkill(folder, (report) => (latest = report));
  onTestFinished(() => watch.stop());
  const sees = (expected) => expect.poll(() => latest, { timeout: 15_000 }).toMatchObject(expected);
  await sees({ skill: { name: 'one' } });

  writeFileSync(join(folder, 'SKILL.md~'), skill('two'));
  renameSync(join(folder, 'SKILL.md~'), join(folder, 'SKILL.md'));
  await sees({ skill: { name: 'two' } });

  rmSync(folder, { recursive: true });
  await sees({ problems: [{ severity: 'error' }] });
  mkdirSync(folder);
  writeFileSync(join(folder, 'skill.md'), skill('three'));
  await sees({ skill: { name: 'three' } });
});
