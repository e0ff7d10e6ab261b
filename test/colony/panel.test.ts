import { expect, test } from 'vitest';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import { startModelServer } from '../support/model-server.ts';
import { accessibilityFaults, expectText, openPanel } from '../support/panel.ts';
import { SIGNED, TOKEN, gate, makeBee, openQueen } from './support.ts';

test('the owner turns the colony on, a bee joins with what the panel shows, and a plan is drawn as it runs', async (context) => {
  await using model = await startModelServer('{"stages": [["upper"], ["count", "agent:echo"]]}');
  const { ready, api, host } = await startHost({ folders: [ECHO_SKILL], env: model.env });
  await api.colony.move.mutate({ host: '127.0.0.1', port: 0 });
  host.agents.overrideAll({ port: 0 });
  const page = await openPanel(context, `${ready.panel}#/colony`);
  await expectText(page, 'The colony is off');
  await page.getByRole('button', { name: 'Turn on the colony' }).click();
  await page.getByRole('button', { name: 'Show token' }).click();
  const [url, token] = [
    await page.getByText(/^http:/).innerText(),
    await page.getByText(/^skep_ct_/).innerText(),
  ];

  expect(await page.getByLabel('Port', { exact: true }).inputValue()).toBe(new URL(url).port);

  const { passed, open } = gate();
  const handlers = {
    upper: ({ input }) => input.toUpperCase(),
    count: ({ input }) => passed.then(() => input.length),
  };
  await makeBee(handlers, SIGNED, '<b>wordsmith</b>').join(url, token);
  await expectText(page, /<b>wordsmith<\/b>.*signed.*upper, count.*Online/s);

  await page.getByLabel('Request').fill('hello');
  await page.getByRole('button', { name: 'Ask the model for a plan' }).click();
  await expectText(page, 'Stage 2');
  await page.getByRole('button', { name: 'Add a stage' }).click();
  await page.getByPlaceholder('Choose capabilities or agents').click();
  await page.getByRole('option', { name: 'echo' }).click();
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  const graph = () => page.getByRole('group', { name: 'Plan', exact: true }).innerText();
  await expect.poll(graph).toMatch(/upper.*Done.*count.*wordsmith.*Working.*echo.*Done.*echo.*To come/s);
  await expectText(page, '1 of 1');
  expect(await accessibilityFaults(page)).toEqual([]);
  open();
  await expectText(page, /5,\s+"HELLO"/);

  await page.goto(`${ready.panel}#/agents`);
  await expectText(page, /echo.*colony.*<b>wordsmith<\/b>.*2 done/s);
});

test('an agent joins an outside queen from its settings, and leaves it', async (context) => {
  const { url, queen } = await openQueen();
  const { ready, agent } = await startHost({ folders: [ECHO_SKILL] });
  const page = await openPanel(context, `${ready.panel}#/agents/${agent.id}/settings`);
  await page.getByRole('button', { name: 'Join a colony' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Join URL').fill(url);
  const submit = async (token: string) => {
    await dialog.getByLabel('Token', { exact: true }).fill(token);
    await dialog.getByRole('button', { name: 'Join', exact: true }).click();
  };
  await submit('wrong');
  await expect.poll(() => dialog.innerText()).toContain("Check the colony's token");
  await submit(TOKEN);
  await expectText(page, `Joined\n\n${url}`);
  await page.getByRole('button', { name: 'Leave' }).click();
  await expectText(page, 'Not a member');
  expect(queen.roster.all()).toEqual([]);
});
