import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test, type TestContext } from 'vitest';
import { verifySignature } from '../../main/identity/signing.ts';
import { SNIPPETS } from '../../renderer/features/wire/snippets.ts';
import { TEMPLATES, bodyFor, type Dialect } from '../../renderer/features/wire/templates.ts';
import { rpcBody, sending, startEdge } from '../support/edge.ts';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import { accessibilityFaults, expectText, openPanel } from '../support/panel.ts';
import { findProgram, need } from '../support/programs.ts';
import { scratchFolder } from '../support/scratch.ts';

const AWKWARD = `It's "$HOME" \`id\` \\n ! 蜂 🐝\n`;

async function runSnippet(context: TestContext, language: string, source: string, env = {}) {
  need(context, findProgram('curl'), 'Install curl.');
  const python = need(context, findProgram('python3'), 'Install Python 3.');
  const [program, name] =
    language === 'curl'
      ? ['sh', 'send.sh']
      : language === 'Python'
        ? [python, 'send.py']
        : [process.execPath, 'send.ts'];
  const { stdout } = await execa(program, [join(scratchFolder({ [name]: source }), name)], { env });
  return JSON.parse(stdout).result.artifacts[0].parts[0].text;
}

test('the tab shows what was signed and which gate refused, and each copied program runs', async (context) => {
  const { ready, agent, host } = await startHost({ folders: [ECHO_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}/rpc`);
  const send = () => page.getByRole('button', { name: 'Send', exact: true }).click();
  const shown = (name: string) => page.getByRole('group', { name, exact: true }).innerText();
  await send();
  await expectText(page, '"state": "completed"');
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole('tab', { name: 'Headers' }).click();
  const signature = /x-did-signature: (\S+)/.exec(await shown('Request headers'))![1]!;
  await page.getByRole('tab', { name: 'Signed bytes' }).click();
  const { publicKey } = await host.identities.owner();
  expect(verifySignature(publicKey, Buffer.from(await shown('Signed bytes')), signature)).toBe(true);

  await page.getByLabel('Method').selectOption('tasks/get');
  await send();
  await expectText(page, '"state": "completed"');

  for (const language of Object.keys(SNIPPETS)) {
    await page.getByLabel('Request body').fill(rpcBody('message/send', sending(language + AWKWARD)));
    await page.getByRole('button', { name: 'Copy as' }).click();
    await page.getByRole('menuitem', { name: language }).click();
    const copied = () => page.evaluate<string>('navigator.clipboard.readText()');
    await expect.poll(copied).toContain(`${language}It`);
    expect(await runSnippet(context, language, await copied())).toBe(language + AWKWARD);
  }

  await page.getByLabel('Send without credentials').check();
  await send();
  await expectText(page, 'Refused at gate 1: the bearer token');
});

test('a copied program takes a plain token from the environment', async (context) => {
  const { api } = await startHost();
  const { url, access } = await startEdge({ settings: { auth: 'signed' } });
  const { token } = await access.callers.addBearer({ name: 'plain', days: 1 });
  const { id: target } = await api.remote.add.mutate({ url, credentials: { token } });
  const request = await api.remote.prepare.mutate({ target, body: rpcBody('message/send', sending('hi')) });
  for (const [language, write] of Object.entries(SNIPPETS)) {
    expect(await runSnippet(context, language, write(request), { TOKEN: token })).toBe('hi');
  }
});

test('every template is a request that an agent serves', async () => {
  const { admit, rpc, post } = await startEdge({ settings: { auth: 'signed' } });
  const caller = await admit('caller');
  for (const dialect of Object.keys(TEMPLATES) as Dialect[]) {
    for (const method of Object.keys(TEMPLATES[dialect])) {
      const { id: taskId, contextId } = (await rpc('message/send', sending('ask'), caller)).result;
      const body = bodyFor(dialect, method, { taskId, contextId });
      expect(await (await post(body, caller.headers(body))).text(), method).not.toContain('"error"');
    }
  }
});
