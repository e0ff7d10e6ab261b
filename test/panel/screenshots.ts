// node test/panel/screenshots.ts. Run `npm run build` first. Retakes docs/images from a real host.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { packagePath } from '../../main/base/package-path.ts';
import { connectToHost } from '../../main/host/client.ts';
import { serve } from '../../main/host/serve.ts';
import { findChromium } from '../support/panel.ts';
import { askForQuiz, openTab } from '../support/story.ts';

const home = mkdtempSync(join(tmpdir(), 'skep-'));
process.on('exit', () => rmSync(home, { recursive: true }));
const served = await serve({ home, env: { SKEP_PASSPHRASE: 'for screenshots' }, localModelServers: [] });
await using host = served.host;
const api = connectToHost(served.address);
await using browser = await chromium.launch({ executablePath: findChromium() });
const page = await browser.newPage({
  viewport: { width: 1240, height: 800 },
  deviceScaleFactor: 1.5,
  locale: 'en-US',
});
const go = (name: string) => page.getByRole('navigation').getByRole('link', { name }).first().click();

async function take(name: string, colorScheme: 'light' | 'dark' = 'light') {
  await page.emulateMedia({ colorScheme });
  await page.mouse.move(0, 0);
  await page.waitForTimeout(1000);
  await page.screenshot({ path: packagePath('docs', 'images', `${name}.png`) });
}

await page.goto(served.ready.panel);
await take('first-run');

await page.getByRole('button', { name: 'Try the quiz agent' }).click();
const [echo] = await api.agents.addBundled.mutate({ skill: 'echo' });
await askForQuiz(page);
await api.agents.start.mutate(echo);
const [{ key }] = (await api.tasks.list.query({})).tasks;
const { task } = await api.tasks.get.query({ key });
const { questions } = task.artifacts[0].parts.find(({ kind }) => kind === 'data').data;
const player = page.getByRole('group', { name: 'Quiz' });
for (const keyName of [questions[0].answer, 'Enter', questions[1].answer, 'Enter', questions[2].answer]) {
  await player.press(keyName);
}
await page.getByRole('heading', { level: 1 }).click();
await take('quiz');

const chinese = readFileSync(packagePath('test', 'fixtures', 'texts', 'earth.zh.md'), 'utf8');
const requests = [
  ...['ping', 'Are my requests signed?', 'One more check from the build server'].map((text) => [
    'echo',
    text,
  ]),
  ...[chinese, 'Make a quiz about photosynthesis.'].map((text) => ['quiz-generation', text]),
];
for (const [target, text] of requests)
  await api.remote.send.mutate({ target, parts: [{ kind: 'text', text }] });
const copy = await api.agents.duplicate.mutate({ id: 'quiz-generation' });
await api.agents.rename.mutate({ id: copy.id, name: 'exam-practice' });
await api.agents.update.mutate({ id: copy.id, settings: { port: host.agents.get('echo').port } });
await go('Agents');
await page.getByRole('button', { name: 'Start exam-practice' }).click();
await take('agents');

await go('Tasks');
await page.getByRole('option').last().click();
await page.getByText('Details', { exact: true }).click();
await take('tasks', 'dark');

await go('echo');
await openTab(page, 'JSON-RPC');
await page.getByRole('button', { name: 'Send', exact: true }).click();
await take('json-rpc', 'dark');

await go('quiz-generation');
await page.setViewportSize({ width: 1440, height: 860 });
await openTab(page, 'Skill');
await page.getByText('Card', { exact: true }).click();
await page.getByText('skill.yaml', { exact: true }).click();
await page.locator('.cm-line', { hasText: /^version:/ }).click();
await page.keyboard.insertText('\nauthor: Library: science desk');
await page.getByRole('img', { name: 'Warning' }).waitFor();
await take('skill-editor');
