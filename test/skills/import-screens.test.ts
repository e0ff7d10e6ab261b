import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { zipSkill } from '../../main/skills/zip.ts';
import { skillFolder, skillText, startHost } from '../support/host.ts';
import { accessibilityFaults, expectText, openPanel } from '../support/panel.ts';
import { scratchFolder } from '../support/scratch.ts';
import { dropOnWindow } from '../support/story.ts';

test('a folder, a ZIP and a lone file dropped on a browser become agents', async (context) => {
  const { api, ready } = await startHost();
  const page = await openPanel(context, ready.panel);
  const downloads = scratchFolder({ 'SKILL.md': skillText('lone'), 'notes.txt': 'not a skill' });
  writeFileSync(join(downloads, 'a.zip'), await zipSkill(skillFolder('zipped')));
  const folder = scratchFolder({
    'SKILL.md': skillText('dropped'),
    'ref/a.md': 'a',
    'node_modules/x/y.js': '',
  });

  for (const [name, path] of Object.entries({
    dropped: folder,
    zipped: join(downloads, 'a.zip'),
    lone: join(downloads, 'SKILL.md'),
  })) {
    await dropOnWindow(page, path);
    await page.getByRole('heading', { name, level: 1 }).waitFor();
  }
  const [copy] = (await api.agents.get.query({ id: 'dropped' })).skills;
  expect(copy.linked).toBe(false);
  expect((await api.skills.files.query(copy)).files.map(({ path }) => path)).toEqual([
    'SKILL.md',
    'ref/a.md',
  ]);

  await dropOnWindow(page, join(downloads, 'notes.txt'));
  await page.getByText('notes.txt holds no skill').waitFor();
});

test('hundreds of skills get a picker, with search and the broken ones explained', async (context) => {
  const { api, ready } = await startHost();
  const page = await openPanel(context, ready.panel);
  const skills = Array.from({ length: 300 }, (_, n) => [`s${n}/SKILL.md`, skillText(`skill-${n}`)]);
  await dropOnWindow(
    page,
    scratchFolder({ ...Object.fromEntries(skills), 'broken/skill.yaml': 'name: a\ntags: [b' }),
  );

  const picker = page.getByRole('dialog', { name: '301 skills found' });
  await picker.getByLabel('Select all (300)').waitFor();
  expect(await picker.getByRole('checkbox').count()).toBeLessThan(30);
  await picker.getByRole('searchbox').fill('broken');
  await picker.getByText('skill.yaml:2').waitFor();
  expect(await picker.getByRole('checkbox', { name: /broken/ }).isDisabled()).toBe(true);

  await picker.getByRole('searchbox').fill('skill-29');
  await picker.getByLabel('Select all (11)').check();
  await picker.getByRole('checkbox', { name: /skill-290/ }).uncheck();
  expect(await accessibilityFaults(page)).toEqual([]);
  await picker.getByRole('button', { name: 'Add 10 agents' }).click();
  await expectText(page, 'skill-298');
  expect(await api.agents.list.query()).toHaveLength(10);
});

test('where the shell knows the path, a folder is linked or copied as chosen', async (context) => {
  const { api, ready } = await startHost();
  const page = await openPanel(context, ready.panel);
  const root = scratchFolder({ 'a/SKILL.md': skillText('a'), 'b/SKILL.md': skillText('b') });
  await page.evaluate((path) => Object.assign(window, { skep: { pathOf: () => path } }), root);

  await dropOnWindow(page, root);
  await page.getByLabel('One agent with all these skills').check();
  await page.getByRole('dialog').getByRole('button', { name: 'Add agent' }).click();
  await page.getByRole('heading', { name: 'a', exact: true }).waitFor();
  expect((await api.agents.get.query({ id: 'a' })).skills).toMatchObject([
    { folder: join(root, 'a'), linked: true },
    { folder: join(root, 'b'), linked: true },
  ]);

  await dropOnWindow(page, root);
  await page.getByLabel('Make a copy').check();
  await page.getByRole('button', { name: 'Add 2 agents' }).click();
  await expect.poll(() => api.agents.list.query()).toHaveLength(3);
  expect((await api.agents.get.query({ id: 'b' })).skills).toMatchObject([{ linked: false }]);
});
