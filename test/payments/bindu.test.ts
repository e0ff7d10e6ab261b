import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../main/base/listen.ts';
import { coreEnvironment } from '../../main/bindu/core-settings.ts';
import { needBindu } from '../bindu/support.ts';
import { QUIZ, skillFolder } from '../negotiation/skills.ts';
import { startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { newAddress, startChain } from './chain.ts';
import { statuses } from './market.ts';

test('a stock Bindu agent bids, wins and is paid', async (context) => {
  const python = join(dirname(realpathSync(needBindu(context))), 'python');
  // Bindu starts only on networks that it knows, so the local chain takes Base Sepolia's id and token address.
  const chain = await startChain({ chainId: 84532, address: '0x036CbD53842c5426634e7929541eC2318f3dCF7e' });
  const [payer, payee] = [await chain.newPayer(), newAddress()];
  const url = `http://127.0.0.1:${await freePort('127.0.0.1')}`;
  const config = {
    author: 'tests@example.com',
    name: 'seller',
    telemetry: false,
    deployment: { url, expose: false },
    skills: [skillFolder(QUIZ)],
    execution_cost: { amount: '0.02', token: 'USDC', network: 'base-sepolia', pay_to_address: payee },
  };
  // Bindu keeps its keys and logs beside the program.
  const cwd = scratchFolder({ 'agent.py': readFileSync(new URL('bindu-agent.py', import.meta.url)) });
  const bindu = execa(python, ['agent.py', JSON.stringify(config)], {
    cwd,
    reject: false,
    killSignal: 'SIGKILL',
    env: { ...coreEnvironment('127.0.0.1'), X402__FACILITATOR_URL: chain.network.facilitatorUrl },
  });
  onTestFinished(async () => {
    bindu.kill();
    await bindu;
  });
  const { api } = await startHost();
  await api.payments.saveNetwork.mutate({ ...chain.network, name: 'base-sepolia' });
  await api.payments.createWallet.mutate({ privateKey: payer.privateKey });
  await api.payments.setCaps.mutate({ caps: { perRequest: '1', perDay: '1' } });
  await expect.poll(async () => (await fetch(`${url}/health`)).status, { timeout: 50_000 }).toBe(200);

  const request = { task_summary: 'Make a quiz', max_cost_amount: '0.04' };
  const roundId = await api.negotiation.collect.mutate({ request, among: [url], deadlineMs: 30_000 });
  expect(await api.negotiation.rank.query({ roundId })).toMatchObject([
    { accepted: true, ceiling: '0.020004' },
  ]);
  const award = await api.negotiation.award.mutate({ roundId, unattended: true });
  expect(award).toMatchObject({ status: 'awarded', task: { artifacts: [{ parts: [{ text: 'Done.' }] }] } });
  expect([await chain.balanceOf(payee), await statuses(api)]).toEqual([20_000n, ['paid']]);
}, 120_000);
