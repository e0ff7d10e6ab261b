import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { agentSource, ask, projectFolder } from '../code/support.ts';
import { certificate } from '../support/certificate.ts';
import { skillFolder, startHost } from '../support/host.ts';
import { accessibilityFaults, expectText, openPanel } from '../support/panel.ts';
import { openTab, sendMessage } from '../support/story.ts';

const states = async (api) =>
  Object.fromEntries((await api.agents.list.query()).map(({ name, state }) => [name, state]));

async function choose(page, menu, item) {
  await page.getByRole('button', { name: menu, exact: true }).click();
  await page.getByRole('menuitem', { name: item }).click();
}

test('the list stops and starts all, searches, copies, renames, duplicates and removes', async (context) => {
  const folder = skillFolder('alpha');
  const { ready, api, agent } = await startHost({ folders: [folder, skillFolder('beta')] });
  const page = await openPanel(context, ready.panel);
  await expectText(page, /2 of 2 running[^]*Running\s+Beat (now|\d+s ago)/);
  expect(await accessibilityFaults(page)).toEqual([]);

  await choose(page, 'More for alpha', 'Copy DID');
  await expect.poll(() => page.evaluate('navigator.clipboard.readText()')).toBe(agent.record.did);

  await choose(page, 'All agents', 'Stop all');
  await expectText(page, /Stopped[^]*Stopped/);
  await choose(page, 'All agents', 'Start all');
  await expectText(page, '2 of 2 running');

  await page.getByRole('searchbox').fill('BET');
  await expect.poll(() => page.getByRole('main').getByRole('link').allInnerTexts()).toEqual(['beta']);
  await page.getByRole('searchbox').clear();

  await choose(page, 'More for beta', 'Rename');
  await page.getByLabel('Name', { exact: true }).fill('alpha');
  await page.keyboard.press('Enter');
  await page.getByText('There is already an agent named "alpha"').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByLabel('Name', { exact: true }).fill('gamma');
  await page.keyboard.press('Enter');
  await choose(page, 'More for gamma', 'Duplicate');
  await expect.poll(() => states(api)).toEqual({ alpha: 'running', gamma: 'running', 'gamma-2': 'stopped' });

  await choose(page, 'More for alpha', 'Remove');
  await expect.poll(() => states(api)).not.toHaveProperty('alpha');
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect.poll(() => states(api)).toHaveProperty('alpha', 'running');

  await choose(page, 'More for alpha', 'Remove');
  await choose(page, 'All agents', 'Removed agents');
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByText('Its private key').waitFor();
  expect(await api.agents.removed.query()).toHaveLength(1);
  await page.getByRole('button', { name: 'Delete key and history' }).click();
  await expect.poll(() => api.agents.removed.query()).toEqual([]);
  expect(existsSync(folder)).toBe(true);
});

test('a taken port is named, and one button moves the agent to a free one', async (context) => {
  const squatter = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void squatter.close());
  await once(squatter, 'listening');
  const { port } = squatter.address();
  const { ready, api } = await startHost();
  await api.agents.add.mutate({
    skills: [{ folder: skillFolder('late'), linked: true }],
    settings: { port },
  });
  const page = await openPanel(context, ready.panel, { colorScheme: 'dark' });

  await page.getByRole('button', { name: 'Start late' }).click();
  await expectText(page, new RegExp(`Failed[^]*${port}`));
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('button', { name: /Use port \d+/ }).click();
  await expectText(page, '1 of 1 running');
});

test('settings survive a reload unsaved, refuse a bad value and apply to the running agent', async (context) => {
  const { ready, agent } = await startHost({ folders: [skillFolder('alpha')] });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}/settings`);
  await page.getByText('Open on this computer').click();
  await page.getByLabel('Retries').fill('99');
  await page.reload();
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await expectText(page, /retries: .*10/);
  expect(agent.settings.auth).toBe('signed');
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByLabel('Retries').fill('2');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByText('Unsaved changes').waitFor({ state: 'hidden' });
  expect(agent).toMatchObject({ state: 'running', settings: { auth: 'open', retries: 2 } });
});

test('health shows missed beats as they happen, and history over each range', async (context) => {
  let hung = false;
  const probe = async () => (hung ? Promise.reject(new Error('It is stuck.')) : {});
  const { ready, host, agent } = await startHost({
    folders: [skillFolder('alpha')],
    heartbeatMs: 1000,
    prepare: async ({ features }) => void features.push(() => ({ probe })),
  });
  const twoDaysAgo = Date.now() - 2 * 86_400_000;
  await host.vitals.append(agent.id, {
    at: twoDaysAgo,
    latencyMs: 1,
    misses: 0,
    restarts: 0,
    finished: 0,
    queued: 77,
    memoryBytes: null,
  });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}`);
  await openTab(page, 'Health');
  await page.getByRole('img', { name: 'Queue: Peak 0' }).waitFor();
  await page.getByText('Week', { exact: true }).click();
  await page.getByRole('img', { name: 'Queue: Peak 77' }).waitFor();

  hung = true;
  await expectText(page, /Not answering[^]*It is stuck[^]*[1-9]\d* missed/);
  expect(await accessibilityFaults(page)).toEqual([]);
  hung = false;
  await page.getByRole('status').getByText('Running').waitFor();
});

test('a program that crashed and was started again is marked on the beat strip', async (context) => {
  const { ready, api, host } = await startHost({ heartbeatMs: 1000 });
  host.agents.overrideAll({ port: 0 });
  const manifest = JSON.stringify({ name: 'coded', scripts: { start: 'node agent.mjs' } });
  const path = projectFolder({ 'package.json': manifest, 'agent.mjs': agentSource() });
  const [{ id }] = (await api.agents.addPath.mutate({ path, allowCode: true })).agents;
  await api.agents.start.mutate({ id });
  const page = await openPanel(context, `${ready.panel}#/agents/${id}/health`);
  await expectText(page, '0 restarts');
  await ask(api, id, 'die');
  await expectText(page, /1 restart\b/);
  expect(await page.locator('[data-restarted]').getAttribute('title')).toMatch(/restarted/i);
});

test("a code agent's memory is its program's, not the host's or its shell's", async (context) => {
  const { ready, api, host } = await startHost();
  host.agents.overrideAll({ port: 0 });
  const path = projectFolder({
    'package.json': JSON.stringify({ name: 'coded', scripts: { start: 'node agent.mjs; exit' } }),
    'agent.mjs': `process.memoryUsage.rss = () => 7 * 2 ** 30;\n${agentSource()}`,
  });
  const [{ id }] = (await api.agents.addPath.mutate({ path, allowCode: true })).agents;
  await api.agents.start.mutate({ id });
  await expectText(
    await openPanel(context, `${ready.panel}#/agents/${id}/health`),
    /Process memory\s+Peak 7/,
  );
});

test('TLS is set in the form, and a certificate that cannot be used is explained', async (context) => {
  const { certFile, keyFile } = certificate(context);
  const { ready, agent } = await startHost({ folders: [skillFolder('alpha')] });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}/settings`);
  async function save(files) {
    await page.getByLabel('TLS certificate').fill(files[0]);
    await page.getByLabel('TLS key').fill(files[1]);
    await page.getByRole('button', { name: 'Save', exact: true }).click();
    await page.getByText('Unsaved changes').waitFor({ state: 'hidden' });
  }
  await page.getByLabel('TLS key').fill(keyFile);
  await expectText(page, 'TLS needs both files.');
  await save([keyFile, keyFile]);
  await expectText(page, /Cannot use the TLS certificate[^]*Try again/);
  await save([certFile, keyFile]);
  await page.getByRole('button', { name: 'Try again' }).click();
  await expectText(page, /Running\s+https:/);
  await openTab(page, 'Try');
  await sendMessage(page, 'over TLS');
  await expectText(page, 'Signature verified');
  await openTab(page, 'Settings');
  await save(['', '']);
  expect(agent.url).toMatch(/^http:/);
});

test("in Chinese a failure is worded in Chinese, over the host's exact cause", async (context) => {
  const { ready, api, agent } = await startHost({ folders: [skillFolder('alpha'), skillFolder('beta')] });
  await api.agents.update.mutate({ id: 'beta', settings: { port: agent.port } }).catch(() => {});
  const page = await openPanel(context, ready.panel, { locale: 'zh-CN' });
  await expectText(page, new RegExp(`端口已被占用.*\\nPort ${agent.port} is in use by the agent alpha`));

  await page.goto(`${ready.panel}#/agents/${agent.id}/settings`);
  await page.getByLabel('重试次数').fill('99');
  await page.getByRole('button', { name: '保存', exact: true }).click();
  await expectText(page, /填写的内容无效.*\nretries: /);

  await api.agents.update.mutate({ id: agent.id, settings: { runner: 'quiz' } });
  const parts = [{ kind: 'file', file: { name: 'a.pdf', bytes: btoa('%PDF-1.7 torn') } }];
  const { key } = await api.remote.send.mutate({ target: agent.id, parts });
  await page.goto(`${ready.panel}#/tasks/${key}`);
  await expectText(page, /无法读取这个文档。\n.*a\.pdf/);
});
