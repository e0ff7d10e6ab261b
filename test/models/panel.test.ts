import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { connectTo } from '../../main/host/remotes.ts';
import { startEdge } from '../support/edge.ts';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import { accessibilityFaults, expectText, openPanel } from '../support/panel.ts';
import { scratchFolder } from '../support/scratch.ts';
import { modelServer } from './set-up.ts';

const KEY = 'sk-typed-in-the-panel';
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).first().click();

async function pick(page: Page, label: string, option: string) {
  await page.getByRole('combobox', { name: label, exact: true }).click();
  await page.getByRole('option', { name: option }).click();
}

it('sets up a discovered server and a provider with a key, tests them and caps the spending', async (context) => {
  const local = await modelServer('ready', { models: [{ id: 'small-local' }] });
  const hosted = await modelServer(
    { text: 'ready', cost: 0.25 },
    { key: KEY, models: [{ id: 'big-hosted' }] },
  );
  const { ready, api } = await startHost({
    env: { SKEP_MODEL: '' },
    localModelServers: [{ name: 'Ollama', url: local.url }],
  });
  const page = await openPanel(context, `${ready.panel}#/settings/models`);
  await press(page, 'Use Ollama');
  await press(page, 'Test');
  await expectText(page, 'Works. It answered in');
  expect(local.requests).toMatchObject([{ body: { model: 'small-local' } }]);

  await press(page, 'Add provider');
  await pick(page, 'Provider', 'Another OpenAI-compatible server');
  await page.getByLabel('Address').fill(hosted.url);
  await page.getByLabel('API key').fill('sk-mistyped');
  await press(page, 'Connect');
  await page.getByRole('dialog').getByText('Check the API key.').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByLabel('API key').fill(KEY);
  await press(page, 'Connect');

  await pick(page, 'Default model', 'big-hosted');
  await expect
    .poll(() => page.getByRole('combobox', { name: 'Default model' }).inputValue())
    .toBe('big-hosted');
  await press(page, 'Test');
  await expectText(page, '$0.25 so far today');
  await page.getByLabel('Daily cap').fill('0.2');
  await page.keyboard.press('Enter');
  await expectText(page, "Today's cap is reached");
  await press(page, 'Test');
  await expectText(page, 'reached the cap of $0.2');
  expect(hosted.requests).toHaveLength(1);
  expect(await accessibilityFaults(page)).toEqual([]);

  await press(page, 'Context and price');
  await page.getByLabel('Context size, in tokens').fill('32000');
  await press(page, 'Save');
  const overview = await api.models.overview.query();
  await expect.poll(() => api.models.facts.query(overview.defaults.chat!)).toEqual({ contextTokens: 32000 });
  expect(JSON.stringify(overview)).not.toContain(KEY);
});

it('grants a script, an MCP server and two agents, and the next task uses them all', async (context) => {
  const toolCalls = [
    { name: 'run_script', arguments: { path: 'scripts/hello.js' } },
    { name: 'calc_divide', arguments: { a: 9, b: 2 } },
    { name: 'ask_echo', arguments: { request: 'ping' } },
    { name: 'ask_Echo', arguments: { request: 'far' } },
  ];
  const server = await modelServer(
    ({ body }, index) =>
      index === 0
        ? { toolCalls }
        : body.messages
            .slice(-4)
            .map(({ content }) => content)
            .join('|'),
    { models: [{ id: 'usual' }, { id: 'better' }] },
  );
  const skill = scratchFolder({
    'SKILL.md': '---\nname: analyst\ndescription: Analyses.\nallowed-tools: web_search Bash\n---\nAnalyse.',
    'scripts/hello.js': 'process.stdout.write("hello")',
  });
  const { ready, host, agent, api } = await startHost({ env: server.env, folders: [skill, ECHO_SKILL] });
  await api.remote.add.mutate({ url: (await startEdge()).url });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}/model`, {
    viewport: { width: 1280, height: 1200 },
  });
  await expectText(page, 'The skill declares web access and running code.');

  await pick(page, 'Model', 'better');
  await page.getByRole('switch', { name: 'Allow the scripts of analyst' }).press('Space');
  await press(page, 'Allow');
  await press(page, 'Add MCP server');
  await page.getByLabel('Name').fill('calc');
  await page.getByLabel('Command').fill(process.execPath);
  await page.getByLabel('Arguments').fill(join(import.meta.dirname, 'fixtures/mcp-stdio.ts'));
  await press(page, 'Connect');
  await page.getByRole('switch', { name: 'echo', exact: true }).press('Space');
  await page.getByRole('switch', { name: 'Echo', exact: true }).press('Space');
  await expect.poll(() => page.getByRole('switch', { checked: true }).count()).toBe(4);
  await page.getByRole('button', { name: 'Test' }).last().click();
  await expectText(page, 'calc_divide');
  expect(await accessibilityFaults(page)).toEqual([]);

  const client = await connectTo(host, agent.id);
  const task = await client.ask({ parts: [{ kind: 'text', text: 'Go' }] });
  expect(task.artifacts?.[0]?.parts).toMatchObject([{ text: 'hello|4.5|ping|far' }]);
  expect(server.requests.map(({ body }) => body.model)).toEqual(['better', 'better']);
});
