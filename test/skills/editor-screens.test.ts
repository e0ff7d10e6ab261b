import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importSkills } from '../../main/skills/import.ts';
import { skillFolder, startHost } from '../support/host.ts';
import { accessibilityFaults, bulkyDrafts, downloaded, expectText, openPanel } from '../support/panel.ts';
import { scratchFolder } from '../support/scratch.ts';

const YAML = '# Kept by the harbour office\r\nname: tides # short\r\ndescription: Explains tides.\r\n';

async function openEditor(context, files: Record<string, string> = { 'skill.yaml': YAML }) {
  const folder = scratchFolder(files);
  const host = await startHost();
  const [id] = (await host.api.skills.add.mutate({ picks: [{ source: folder, link: true }] })).agentIds;
  const page = await openPanel(context, `${host.ready.panel}#/agents/${id}/skill`);
  const code = page.locator('.cm-content');
  await code.waitFor();
  return {
    ...host,
    id,
    folder,
    page,
    code,
    onDisk: (path = 'skill.yaml') => readFileSync(join(folder, path), 'utf8'),
    view: (name: string) =>
      page.getByRole('radiogroup', { name: 'View' }).getByText(name, { exact: true }).click(),
    press: (name: string) => page.getByRole('button', { name, exact: true }).last().click(),
    async append(text: string) {
      await code.press('ControlOrMeta+End');
      await page.keyboard.type(text);
    },
  };
}

test('problems show at their line, fields complete, and a save reaches the running agent', async (context) => {
  const { api, id, page, code, append, onDisk } = await openEditor(context);
  await api.agents.update.mutate({ id, settings: { port: 0 } });
  const { url } = await api.agents.start.mutate({ id });

  await append('runner: nope');
  await expectText(page, /skill\.yaml:4 "runner" has a value that cannot be used/);
  await expect
    .poll(() =>
      code
        .locator('.cm-lintRange-error')
        .allInnerTexts()
        .then((parts) => parts.join('')),
    )
    .toBe('runner: nope');
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.keyboard.press('Shift+Home');
  await page.keyboard.insertText('metadata:\n  runner: nope');
  await expectText(page, /skill\.yaml:5 "metadata\.runner"/);

  for (const key of ['Shift+ArrowUp', 'Shift+Home']) await page.keyboard.press(key);
  await page.keyboard.type('vers');
  await page.getByRole('option', { name: /^version/ }).click();
  await page.keyboard.type('2.0');
  await page.keyboard.press('ControlOrMeta+s');
  await page.getByRole('button', { name: 'Saved', exact: true }).waitFor();
  expect(onDisk()).toBe(`${YAML}version: 2.0`);
  expect(await (await fetch(`${url}/.well-known/agent-card.json`)).json()).toMatchObject({ version: '2.0' });
});

test('the form edits the same text, and the preview, card and prompt follow it unsaved', async (context) => {
  const { page, view, press, onDisk } = await openEditor(context, { 'skill.yaml': YAML, 'almanac.md': '' });
  await view('Form');
  await page.getByRole('textbox', { name: 'Name' }).clear();
  await page.keyboard.type('high water');
  await page.getByRole('textbox', { name: 'Instructions' }).fill('# Rules\n\nBe **brief**.');
  expect(await accessibilityFaults(page)).toEqual([]);

  await view('Preview');
  await page.getByRole('heading', { name: 'Rules' }).waitFor();
  await view('Card');
  await expectText(page, '"id": "high-water"');
  await view('Prompt');
  await expectText(page, /Be \*\*brief\*\*\.\s+## Files[^]*- almanac\.md/);
  expect(onDisk()).toBe(YAML);

  await press('Save');
  await page.getByRole('button', { name: 'Saved', exact: true }).waitFor();
  expect([onDisk(), onDisk('SKILL.md')]).toEqual([
    YAML.replace('tides #', 'high water #'),
    '# Rules\n\nBe **brief**.\n',
  ]);
});

test('the form keeps the cursor through a save, and takes up a change made outside', async (context) => {
  const { page, folder, view, onDisk } = await openEditor(context);
  await view('Form');
  const author = page.getByRole('textbox', { name: 'Author' });
  await author.click();
  for (const [typed, whole] of [
    ['Port', 'Port'],
    [' office', 'Port office'],
  ]) {
    await page.keyboard.insertText(typed);
    await page.getByRole('button', { name: 'Save', exact: true }).waitFor();
    await page.keyboard.press('ControlOrMeta+s');
    await page.getByRole('button', { name: 'Saved', exact: true }).waitFor();
    expect(onDisk()).toBe(`${YAML}author: ${whole}\r\n`);
  }
  writeFileSync(join(folder, 'skill.yaml'), `${YAML}author: Pilot`);
  await expect.poll(() => author.inputValue()).toBe('Pilot');
});

test('a change made outside is shown, never overwritten, and can be restored', async (context) => {
  const { page, folder, append, view, press, onDisk } = await openEditor(context);
  writeFileSync(join(folder, 'skill.yaml'), 'description: First.\n');
  await expectText(page, 'description: First.');

  await append('author: me');
  writeFileSync(join(folder, 'skill.yaml'), 'description: Second.\n');
  await page.keyboard.press('ControlOrMeta+s');
  await expectText(page, 'was changed outside Skep');
  expect(onDisk()).toBe('description: Second.\n');
  await press('Compare');
  await page.getByRole('dialog').locator('.cm-deletedChunk', { hasText: 'Second.' }).waitFor();
  await page.keyboard.press('Escape');
  await press('Keep mine');
  await press('Save');
  await expect.poll(() => onDisk()).toBe('description: First.\nauthor: me');

  await page.getByRole('button', { name: 'Saved', exact: true }).waitFor();
  await view('History');
  await page.locator('.cm-deletedChunk', { hasText: 'Second.' }).waitFor();
  await press('Restore');
  await press('Save');
  await expect.poll(() => onDisk()).toBe('description: Second.\n');
});

test('unsaved text survives a reload, a restart of the host and a new window', async (context) => {
  const { api, id, folder, home, close, append, onDisk, page } = await openEditor(context);
  // The attempts to keep it fail, as they do while the host is away.
  await page.route('**/skills.keepDraft*', (route) => route.abort());
  await append('');
  await page.keyboard.insertText('author: unsaved');
  await expect.poll(() => bulkyDrafts(page)).toEqual([1]);
  await page.reload();
  await expectText(page, 'author: unsaved');
  await page.unrouteAll();
  await expect
    .poll(() => api.skills.drafts.query({ folder }))
    .toMatchObject([{ text: expect.stringMatching(/unsaved$/) }]);
  await page.close();
  await close();

  const { ready } = await startHost({ home });
  const later = await openPanel(context, `${ready.panel}#/agents/${id}/skill`);
  await expectText(later, 'author: unsaved');
  expect(onDisk()).toBe(YAML);
});

test('files and skills are added, exported and removed', async (context) => {
  const { api, id, page, folder, press, onDisk } = await openEditor(context);
  await press('New file');
  await page.getByRole('dialog').getByLabel('Name').fill('references/notes.md');
  await press('Create');
  await page.getByRole('textbox', { name: 'references/notes.md' }).fill('Neap tides');
  await press('Save');
  await expect.poll(() => onDisk('references/notes.md')).toBe('Neap tides');

  const zip = await downloaded(page, () => press('Export as ZIP'));
  const [copy] = await importSkills([{ path: zip.name, content: readFileSync(zip.path) }], scratchFolder());
  expect(readFileSync(join(copy.path, 'references/notes.md'), 'utf8')).toBe('Neap tides');
  await press('Delete references/notes.md');
  await press('Delete');
  await expect.poll(() => existsSync(join(folder, 'references/notes.md'))).toBe(false);

  const skillNames = async () => (await api.agents.get.query({ id })).skills.map(({ name }) => name);
  await press('Add a skill');
  await press('New skill');
  await page.getByRole('dialog').getByLabel('Name').fill('Moon phases');
  await page.getByRole('dialog').getByLabel('Description').fill('Explains the moon.');
  await press('Create');
  await expectText(page, '# Moon phases');

  await press('Add a skill');
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press('Choose a folder')]);
  await chooser.setFiles(skillFolder('chosen'));
  await expectText(page, 'name: chosen');

  await press('Add a skill');
  await page.getByRole('dialog').getByLabel('Folder path').fill(skillFolder('typed'));
  await press('Open');
  await press('Add skill');
  await expectText(page, 'name: typed');
  await press('Remove this skill from the agent');
  await press('Remove');
  await expect.poll(skillNames).toEqual(['tides', 'moon-phases', 'chosen']);
});
