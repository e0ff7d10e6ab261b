import { expect, test } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { runProgram } from '../code/support.ts';
import { startHost } from '../support/host.ts';
import { newAddress, startChain } from './chain.ts';
import { joinChain } from './market.ts';

test('the paid example bids, is paid, and then works', async () => {
  const [chain, payee] = [await startChain(), newAddress()];
  const { api, home } = await startHost();
  await joinChain(api, chain);
  await api.payments.createWallet.mutate({ privateKey: (await chain.newPayer()).privateKey });
  await api.payments.setCaps.mutate({ caps: { perRequest: '0.01', perDay: '0.01' } });
  const example = [packagePath('examples', 'paid-agent.ts'), payee, chain.network.name];
  await runProgram(example, { SKEP_HOME: home }).joined();

  const request = { task_summary: 'Count the words: one two', min_score: 0.7 };
  const roundId = await api.negotiation.collect.mutate({ request, deadlineMs: 30_000 });
  expect(await api.negotiation.award.mutate({ roundId, unattended: true })).toMatchObject({
    agent: 'word-count',
    task: { artifacts: [{ parts: [{ text: '5 words' }] }] },
  });
  expect(await chain.balanceOf(payee)).toBe(10_000n);
});
