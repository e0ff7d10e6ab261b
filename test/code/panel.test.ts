import { expect, test } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { skillText, startHost } from '../support/host.ts';
import { accessibilityFaults, expectText, openPanel } from '../support/panel.ts';
import { scratchFolder } from '../support/scratch.ts';
import { dropOnWindow, pressStart } from '../support/story.ts';
import { agentSource, ask } from './support.ts';

test('a dropped project is added only with consent, takes its secret, and runs', async (context) => {
  const { api, ready } = await startHost();
  const page = await openPanel(context, ready.panel);
  const folder = scratchFolder({
    'package.json': JSON.stringify({
      name: 'weather',
      description: 'Tells the weather.',
      scripts: { start: 'node agent.mjs' },
      dependencies: { skep: 'file:local' },
    }),
    '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false',
    '.env.example': 'WEATHER_KEY=',
    'local/package.json': '{ "name": "skep", "version": "1.0.0", "exports": { "./sdk": "./sdk.mjs" } }',
    'local/sdk.mjs': `export * from ${JSON.stringify(packagePath('out', 'node', 'sdk.js'))};`,
    'agent.mjs': agentSource({ skills: ['skills/forecast'] }),
    'skills/forecast/SKILL.md': skillText('forecast'),
  });
  const dialog = page.getByRole('dialog');
  await dropOnWindow(page, folder);
  await dialog.getByText('node agent.mjs').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await dialog.waitFor({ state: 'hidden' });
  expect(await api.agents.list.query()).toEqual([]);

  await dropOnWindow(page, folder);
  await dialog.getByRole('button', { name: 'Allow and add' }).click();
  await page.getByRole('button', { name: 'Set WEATHER_KEY' }).click();
  await dialog.getByLabel('Value').fill('sunny-secret');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await expectText(page, 'Stored');
  await page.getByRole('button', { name: 'Run npm install' }).click();
  await page.getByText(/Packages are missing|Installing packages/).waitFor({ state: 'hidden' });

  await pressStart(page);
  await expectText(page, /Running[^]*forecast/);
  expect((await ask(api, 'weather', 'env WEATHER_KEY')).text).toBe('sunny-secret');
  expect(await accessibilityFaults(page)).toEqual([]);
});
