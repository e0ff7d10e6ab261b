import { expect, test } from 'vitest';
import { INVOICES, QUIZ, skillFolder } from '../negotiation/skills.ts';
import { accessibilityFaults, downloaded, expectText, openPanel } from '../support/panel.ts';
import { sendMessage } from '../support/story.ts';
import { newAddress, signQuote, startChain } from './chain.ts';
import { send, startShop, workshop } from './market.ts';

const QUICK = {
  name: 'quick',
  description: 'Can make a quiz, a poem or a letter.',
  performance: { avg_processing_time_ms: 100 },
};

test('the owner sets up a wallet and a price, compares bids, and pays the winner', async (context) => {
  const chain = await startChain();
  const { ready, agent } = await workshop().start({ folders: [QUIZ, QUICK, INVOICES].map(skillFolder) });
  const [payer, payee] = [await chain.newPayer(), newAddress()];
  const page = await openPanel(context, `${ready.panel}#/payments`);
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();

  await press('Add a network');
  const { rpcUrl, facilitatorUrl = '', token } = chain.network;
  const fields = {
    Name: 'local',
    'Chain ID': '31337',
    'RPC address': rpcUrl,
    'Facilitator address (needed to charge)': facilitatorUrl,
    'Token contract (EIP-3009)': token.address,
    Symbol: token.symbol,
    Decimals: '6',
    'EIP-712 name': token.name,
    'EIP-712 version': token.version,
  };
  for (const [label, value] of Object.entries(fields))
    await page.getByLabel(label, { exact: true }).fill(value);
  await page.getByLabel('This is a test network').check();
  await page.getByRole('dialog').getByRole('button', { name: 'Save' }).click();
  const network = page.getByRole('combobox', { name: 'Network' });
  await network.click();
  await page.getByRole('option', { name: 'local' }).click();
  await expect.poll(() => network.inputValue()).toBe('local');
  await page.getByLabel('Private key').fill(payer.privateKey);
  await press('Import wallet');
  await expectText(page, /Balance\s+1 USDC/);

  await page.goto(page.url().replace('#/payments', `#/agents/${agent.id}/settings`));
  await page.getByLabel('Per task').fill('0.25');
  await page.getByLabel('Payee').fill(payee);
  await press('Save price');
  await expect.poll(() => agent.settings.prices).toHaveLength(1);

  await page.getByRole('link', { name: 'Negotiate' }).click();
  await page.getByLabel('Task', { exact: true }).fill('Make a quiz about biology');
  await page.getByLabel('Longest wait').fill('10');
  await press('Collect bids');
  const leader = () => page.getByRole('article').first().innerText();
  await expect.poll(leader).toMatch(/quiz-maker.*0\.25 USDC/s);
  await expectText(page, 'None of its skills fits the task.');
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('slider', { name: 'Speed' }).press('End');
  await expect.poll(leader).toContain('quick');
  await page.getByRole('slider', { name: 'Speed' }).press('Home');
  await expect.poll(leader).toContain('quiz-maker');

  await press('Award task');
  await expect.poll(() => page.getByRole('dialog').innerText()).toContain(payee);
  expect(await chain.balanceOf(payee)).toBe(0n);
  await press('Pay 0.25 USDC');
  await expectText(page, 'Result from quiz-maker');
  expect(await chain.balanceOf(payee)).toBe(250_000n);

  await page.getByRole('link', { name: 'Payments' }).click();
  await expectText(page, /Balance\s+0\.75 USDC/);
  expect(await accessibilityFaults(page)).toEqual([]);
  const { text } = await downloaded(page, () => press('Export CSV'));
  expect(text).toMatch(/spending,paid,0\.25.*\n.*income,paid,0\.25/);
  await press('Result');
  await expect.poll(() => page.getByRole('dialog').innerText()).toMatch(/Completed\s+\S/);
  await page.keyboard.press('Escape');

  await page.getByRole('link', { name: 'Negotiate' }).click();
  await expectText(page, 'Result from quiz-maker');

  await page.goto(page.url().replace('#/negotiate', `#/agents/${agent.id}`));
  await sendMessage(page, 'hello again');
  await press("Don't pay");
  await page.getByText('its price was not approved').waitFor();
  await sendMessage(page, 'hello again');
  await press('Pay 0.25 USDC');
  await expect.poll(() => chain.balanceOf(payee)).toBe(500_000n);
});

test('owed work shows in the ledger, and runs again from there', async (context) => {
  const { ready, url, payer, quote, failures, runs } = await startShop();
  const page = await openPanel(context, `${ready.panel}#/payments`);
  failures[QUIZ.name] = 1;
  await send(url, 'hello', (await signQuote(payer, quote)).header);
  await page.getByLabel('Only work owed').check();
  await page.getByRole('button', { name: 'Run again' }).click();
  await expectText(page, 'No work is owed');
  await expect.poll(() => runs).toHaveLength(2);
});
