import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { skep } from '../support/cli.ts';
import { skillFolder, skillText, startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';

describe('skep check', () => {
  test('passes the bundled skills', async () => {
    const { code, stdout } = await skep(['check', '--json', packagePath('skills')]);
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject([
      { path: packagePath('skills', 'echo'), name: 'echo', tags: ['echo', 'testing'], problems: [] },
      { name: 'quiz-generation', problems: [] },
    ]);
  });

  test('reports every path, and fails with one line', async () => {
    const root = scratchFolder({
      'a/SKILL.md': '---\nname: a\nname: b\n---\n',
      'b/SKILL.md': skillText('b'),
    });
    const { code, stdout, stderr } = await skep(['check', '--json', root, join(root, 'gone')]);
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject([
      { name: null, problems: [{ severity: 'error', file: 'SKILL.md', line: 3 }] },
      { name: 'b', problems: [] },
      { path: join(root, 'gone'), problems: [{ severity: 'error' }] },
    ]);
    expect(stderr).toMatch(/^skep: 2 skills have errors.*SKILL\.md:3: "name" is set twice.*\n$/);
  });

  test('checks a definition file together with its companion', async () => {
    const root = scratchFolder({ 'SKILL.md': 'Body', 'skill.yaml': 'name: pair\ndescription: d' });
    const { stdout } = await skep(['check', '--json', join(root, 'SKILL.md')]);
    expect(JSON.parse(stdout)).toMatchObject([{ path: root, name: 'pair', problems: [] }]);
  });
});

describe('the skills API', () => {
  test('a linked folder is one agent however often it is added, and a broken skill holds up no other', async () => {
    const { api } = await startHost();
    const root = scratchFolder({ 'a/SKILL.md': skillText('a'), 'b/SKILL.md': '' });
    const picks = [{ source: root, link: true }];
    const first = await api.skills.add.mutate({ picks });
    expect(first.failures).toEqual([expect.stringMatching(/b\/SKILL\.md:1: The file is empty/)]);
    expect((await api.skills.add.mutate({ picks })).agentIds).toEqual(first.agentIds);
    expect(await api.agents.list.query()).toMatchObject([
      { name: 'a', skills: [{ folder: join(root, 'a'), linked: true }] },
    ]);
  });

  test('an outside edit reaches the running agent, and a broken one leaves the last good version', async () => {
    const folder = skillFolder('one');
    const { api, home } = await startHost();
    const [id] = (await api.skills.add.mutate({ picks: [{ source: folder, link: true }] })).agentIds;
    await api.agents.update.mutate({ id, settings: { port: 0 } });
    const { url } = await api.agents.start.mutate({ id });
    const served = async () =>
      (await (await fetch(`${url}/.well-known/agent-card.json`)).json()).skills[0].name;

    writeFileSync(join(folder, 'SKILL.md'), skillText('two'));
    await expect.poll(served).toBe('two');
    writeFileSync(join(folder, 'SKILL.md'), '---\nname: three\n');
    await expect.poll(async () => (await api.agents.get.query({ id })).skills[0].problems).toHaveLength(1);
    expect(await served()).toBe('two');

    const sent = await skep(['send', 'one', 'hello', '--json'], { SKEP_HOME: home });
    const revision = JSON.parse(sent.stdout).metadata['skep.skills'].two;
    expect(await api.skills.versionText.query({ folder, path: 'SKILL.md', revision })).toBe(skillText('two'));
  });

  test('the last good version outlasts a restart', async () => {
    const folder = skillFolder('one');
    const { home, host, agent, close } = await startHost({ folders: [folder] });
    for (const name of ['two', 'one']) {
      writeFileSync(join(folder, 'SKILL.md'), skillText(name));
      await expect.poll(() => host.skillStore.lastTaken(folder)).toMatchObject([{ text: skillText(name) }]);
    }
    const { did } = agent.record;
    await close();
    writeFileSync(join(folder, 'SKILL.md'), '---\nname: three\n');

    const again = await startHost({ home, folders: [folder] });
    expect(again.ready.agents).toMatchObject([{ did, url: expect.any(String) }]);
    expect(again.agent.skills.held).toMatchObject([
      { skill: { name: 'one' }, problems: [{ severity: 'error' }] },
    ]);
  });

  test("the editor cannot reach a folder that is no agent's", async () => {
    const { api } = await startHost();
    const folder = skillFolder('private');
    const draft = { path: 'new.md', text: 'x', base: null };
    await expect(api.skills.read.query({ folder, paths: [] })).rejects.toThrow(/No agent has the skill/);
    await expect(api.skills.save.mutate({ folder, draft })).rejects.toThrow(/No agent has the skill/);
    expect(() => readFileSync(join(folder, 'new.md'))).toThrow(/ENOENT/);
  });
});
