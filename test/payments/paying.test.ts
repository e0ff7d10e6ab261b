import { describe, expect, test } from 'vitest';
import { executionCostSchema } from '../../main/payments/settings.ts';
import { negotiate, openBuyer } from '../../sdk/negotiation.ts';
import { QUIZ, skillFolder } from '../negotiation/skills.ts';
import { serveSkep, skep } from '../support/cli.ts';
import { startReceiver } from '../support/edge.ts';
import { startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { newAddress, startChain } from './chain.ts';
import { joinChain, setPrice, startShop, statuses, workshop } from './market.ts';

const TASK = { task_summary: 'Make a quiz about biology' };
const CAPS = { perRequest: '0.05', perDay: '1' };

/** Three signed agents at three prices, of which `expert` fits best, and a wallet that holds 1. */
async function startMarket() {
  const chain = await startChain();
  const work = workshop();
  const plain = { name: 'budget', description: 'Can make a quiz, a poem or a letter.' };
  const other = { name: 'translator', description: 'Translates documents.' };
  const folders = [{ ...QUIZ, name: 'expert' }, plain, other].map(skillFolder);
  const { api, host } = await work.start({ folders });
  await joinChain(api, chain);
  const payees = [
    await setPrice(api, 'expert', '0.03'),
    await setPrice(api, 'budget', '0.01'),
    await setPrice(api, 'translator', '0.001'),
  ];
  const payer = await chain.newPayer();
  await api.payments.createWallet.mutate({ privateKey: payer.privateKey });
  return {
    ...work,
    chain,
    api,
    host,
    payer,
    collect: async () => ({
      roundId: await api.negotiation.collect.mutate({ request: TASK, deadlineMs: 30_000 }),
    }),
    /** The wallet's, and then each agent's. */
    balances: () => Promise.all([payer.address, ...payees].map(chain.balanceOf)),
  };
}

test('three agents bid, the owner approves the quote, and the winner alone is paid, once', async () => {
  const { api, collect, balances, runs } = await startMarket();
  await api.payments.setCaps.mutate({ caps: CAPS });
  const round = await collect();
  expect(await api.negotiation.rank.query(round)).toMatchObject([
    { agent: 'expert', accepted: true, ceiling: '0.03' },
    { agent: 'budget', accepted: true, ceiling: '0.01' },
    { agent: 'translator', accepted: false },
  ]);

  const asked = await api.negotiation.award.mutate(round);
  if (asked.status !== 'needs-approval') return expect.fail(asked.status);
  expect(asked.quote).toMatchObject({ amount: '0.03', token: 'USDC', network: 'local', test: true });
  const otherPayee = { ...asked.quote, payTo: newAddress() };
  expect(await api.negotiation.award.mutate({ ...round, approved: otherPayee })).toMatchObject({
    status: 'needs-approval',
  });
  expect(await statuses(api)).toEqual([]);

  const awards = await Promise.all(
    [1, 2].map(() => api.negotiation.award.mutate({ ...round, approved: asked.quote })),
  );
  for (const award of awards)
    expect(award).toMatchObject({
      status: 'awarded',
      agent: 'expert',
      task: { status: { state: 'completed' } },
    });
  expect([runs, await balances()]).toEqual([['expert'], [970_000n, 30_000n, 0n, 0n]]);
  expect(await api.payments.balance.query()).toBe('0.97');
  expect(await api.payments.totals.query()).toMatchObject({
    income: [{ amount: '0.03' }],
    spending: [{ amount: '0.03' }],
  });
});

test('a direct message to a priced agent is paid for with consent, and only then', async () => {
  const { api, balances } = await startMarket();
  const message = { target: 'budget', parts: [{ kind: 'text' as const, text: 'hello' }] };
  const { data } = await api.remote.send.mutate(message).catch((error) => error);
  expect(data).toMatchObject({ reason: 'approval-needed', quote: { amount: '0.01' } });
  await api.remote.send.mutate({ ...message, approved: data.quote });
  await api.payments.setCaps.mutate({ caps: CAPS });
  await api.remote.send.mutate({ ...message, unattended: true });
  expect(await balances()).toEqual([980_000n, 0n, 20_000n, 0n]);
});

describe('unattended', () => {
  test('nothing is paid without caps or above them, and a declined quote passes the task on', async () => {
    const { api, collect, balances } = await startMarket();
    const round = { ...(await collect()), unattended: true };
    expect(await api.negotiation.award.mutate(round)).toMatchObject({
      reason: expect.stringContaining('needs caps'),
    });
    await api.payments.setCaps.mutate({ caps: { ...CAPS, perRequest: '0.029999' } });
    const asked = await api.negotiation.award.mutate(round);
    if (asked.status !== 'needs-approval') return expect.fail(asked.status);
    expect(asked.reason).toContain('above the cap');
    expect(await api.negotiation.award.mutate({ ...round, declined: asked.url })).toMatchObject({
      agent: 'budget',
      failures: [{ agent: 'expert' }],
    });
    expect(await balances()).toEqual([990_000n, 0n, 10_000n, 0n]);
  });

  test('simultaneous awards cannot overrun the daily cap', async () => {
    const { api, collect, balances } = await startMarket();
    await api.payments.setCaps.mutate({ caps: { ...CAPS, perDay: '0.03' } });
    const rounds = await Promise.all(Array.from({ length: 8 }, collect));
    const awards = await Promise.all(
      rounds.map((round) =>
        api.negotiation.award.mutate({ ...round, strategy: 'cheapest', unattended: true }),
      ),
    );
    expect(awards.filter(({ status }) => status === 'awarded')).toHaveLength(3);
    expect(await balances()).toEqual([970_000n, 0n, 30_000n, 0n]);
  });

  test('a quote above the bid is not paid', async () => {
    const { api, collect, balances } = await startMarket();
    await api.payments.setCaps.mutate({ caps: CAPS });
    const round = await collect();
    await setPrice(api, 'expert', '0.030001');
    expect(await api.negotiation.award.mutate({ ...round, unattended: true })).toMatchObject({
      agent: 'budget',
      failures: [{ reason: expect.stringContaining('above the 0.03 that was agreed') }],
    });
    expect((await balances())[0]).toBe(990_000n);
  });

  test.for(['payee', 'token', 'network'])(
    'a quote with another %s than the bid is not paid',
    async (term) => {
      const { api, chain, collect } = await startMarket();
      const round = await collect();
      const { token, chainId } = chain.network;
      if (term === 'payee') for (const name of ['expert', 'budget']) await setPrice(api, name, '0.01');
      await api.payments.saveNetwork.mutate({
        ...chain.network,
        ...(term === 'token' && { token: { ...token, address: newAddress() } }),
        ...(term === 'network' && { chainId: chainId + 1 }),
      });
      await api.payments.setCaps.mutate({ caps: CAPS });
      expect(await api.negotiation.award.mutate({ ...round, unattended: true })).toMatchObject({
        status: 'failed',
        failures: Array(2).fill({ reason: expect.stringContaining('differs from its bid') }),
      });
      expect(await statuses(api)).toEqual([]);
    },
  );

  test('a paid winner that fails runs again free, and no second agent is paid for the task', async () => {
    const { api, collect, balances, failures, runs } = await startMarket();
    await api.payments.setCaps.mutate({ caps: CAPS });
    failures.expert = 2;
    const round = { ...(await collect()), unattended: true };
    expect(await api.negotiation.award.mutate(round)).toMatchObject({
      status: 'failed',
      failures: [
        { reason: 'The model is down.' },
        { agent: 'budget', reason: expect.stringContaining('already gone to') },
      ],
    });
    expect(await api.negotiation.award.mutate(round)).toMatchObject({ status: 'awarded', agent: 'expert' });
    expect([runs, await balances()]).toEqual([Array(3).fill('expert'), [970_000n, 30_000n, 0n, 0n]]);
  });

  test('a payment in doubt counts against the cap, and is not made again until it has expired', async () => {
    const { api, chain, collect } = await startMarket();
    await api.payments.setCaps.mutate({ caps: CAPS });
    chain.facilitator.interfere = async () => ({});
    const round = { ...(await collect()), unattended: true };
    await api.negotiation.award.mutate(round);
    expect(await api.negotiation.award.mutate(round)).toMatchObject({ status: 'failed' });
    expect([await statuses(api), (await api.payments.settings.query()).spentToday]).toEqual([
      ['unknown', 'unknown'],
      '0.03',
    ]);

    await chain.expireAuthorizations();
    await api.payments.reconcile.mutate();
    expect([await statuses(api), (await api.payments.settings.query()).spentToday]).toEqual([
      ['void', 'void'],
      '0',
    ]);
  });
});

describe('a result that was paid for', () => {
  const DONE = { status: { state: 'completed' }, artifacts: [{ parts: [{ text: TASK.task_summary }] }] };
  const parts = [{ kind: 'text' as const, text: TASK.task_summary }];

  /** A host that buys from another. `resultAfterRestart` asks for what its one payment bought. */
  async function startCustomer() {
    const shop = await startShop();
    const { api, home, close } = await startHost({ folders: [] });
    await joinChain(api, shop.chain);
    await api.payments.createWallet.mutate({ privateKey: shop.payer.privateKey });
    await api.payments.setCaps.mutate({ caps: CAPS });
    async function resultAfterRestart() {
      await close();
      const { payments } = (await startHost({ folders: [], home })).api;
      return payments.result.query({ paymentId: (await payments.ledger.query({})).entries[0]!.id });
    }
    return { shop, api, resultAfterRestart };
  }

  test.for(['an award', 'a message'])('through %s outlives the host and the seller', async (way) => {
    const { shop, api, resultAfterRestart } = await startCustomer();
    if (way === 'an award') {
      const roundId = await api.negotiation.collect.mutate({
        request: TASK,
        among: [shop.url],
        deadlineMs: 30_000,
      });
      await api.negotiation.award.mutate({ roundId, unattended: true });
    } else {
      const { task } = await api.remote.send.mutate({ target: shop.url, parts, unattended: true });
      await api.remote.wait.query({ target: shop.url, taskId: task.id });
    }
    await shop.close();
    expect(await resultAfterRestart()).toMatchObject(DONE);
  });

  test.for(['an award', 'a message'])(
    'through %s is found after a kill just as the money moved',
    async (way) => {
      const shop = await startShop();
      const first = await serveSkep();
      await joinChain(first.api, shop.chain);
      await first.api.payments.createWallet.mutate({ privateKey: shop.payer.privateKey });
      await first.api.payments.setCaps.mutate({ caps: CAPS });
      shop.chain.facilitator.interfere = (settle) => settle().finally(() => first.kill('SIGKILL'));
      const { negotiation, remote } = first.api;
      const buying =
        way === 'an award'
          ? negotiation.collect
              .mutate({ request: TASK, among: [shop.url], deadlineMs: 30_000 })
              .then((roundId) => negotiation.award.mutate({ roundId, unattended: true }))
          : remote.send.mutate({ target: shop.url, parts, unattended: true });
      await expect(buying).rejects.toThrow('fetch failed');
      await first.exited;

      const { payments } = (await serveSkep([], first.env)).api;
      const paymentId = (await payments.ledger.query({})).entries[0]!.id;
      await expect.poll(() => payments.result.query({ paymentId })).toMatchObject(DONE);
      expect([shop.runs.length, await shop.chain.balanceOf(shop.payee)]).toEqual([1, 10_000n]);
    },
  );

  test('is fetched later if nobody waited for it', async () => {
    const { shop, api, resultAfterRestart } = await startCustomer();
    await api.remote.send.mutate({ target: shop.url, parts, unattended: true });
    await expect.poll(() => shop.agent.engine.load).toMatchObject({ queued: 0, working: 0 });
    expect(await resultAfterRestart()).toMatchObject(DONE);
  });
});

test('the wallet is never replaced or read back, and its caps stay with their network', async () => {
  const { api, payer } = await startMarket();
  await expect(api.payments.createWallet.mutate({})).rejects.toThrow('already exists');
  await api.payments.setCaps.mutate({ caps: CAPS });
  expect(await api.payments.wallet.query()).toBe(payer.address);
  await api.payments.useNetwork.mutate({ name: 'base' });
  expect(await api.payments.settings.query()).not.toHaveProperty('caps');
  await expect(api.payments.useNetwork.mutate({ name: 'moon' })).rejects.toThrow('no payment network');
});

describe('the SDK', () => {
  test('pays a remote agent, and keeps the daily cap across runs', async () => {
    const { url, chain, payer, payee } = await startShop();
    const options = {
      privateKey: payer.privateKey,
      folder: scratchFolder(),
      network: 'local',
      networks: [chain.network],
    };
    async function run() {
      await using buyer = await openBuyer({ ...options, caps: { perRequest: '0.01', perDay: '0.01' } });
      return await (await negotiate(TASK, { agents: [url] })).award({ buyer, unattended: true });
    }
    expect(await (await negotiate(TASK, { agents: [url] })).award()).toMatchObject({ status: 'failed' });
    expect(await run()).toMatchObject({ status: 'awarded' });
    expect(await run()).toMatchObject({ status: 'needs-approval', reason: expect.stringContaining('a day') });
    expect(await chain.balanceOf(payee)).toBe(10_000n);
  });

  test("answers a quote in Bindu's form, and shows one authorisation however often it is refused", async () => {
    const { chain, payer, quote } = await startShop();
    const seller = await startReceiver((_, response) => {
      response.writeHead(402).write(
        JSON.stringify({
          x402Version: 2,
          error: 'No.',
          accepts: [{ ...quote, network: 'eip155:1' }, quote],
        }),
      );
    });
    const settings = { network: 'local', networks: [chain.network], caps: CAPS };
    await using buyer = await openBuyer({
      privateKey: payer.privateKey,
      folder: scratchFolder(),
      ...settings,
    });
    const buy = () =>
      buyer.purchase({ key: 'task', unattended: true }, (through) =>
        through(fetch)(seller.url, { method: 'POST', body: '{}' }),
      );
    await expect(buy()).rejects.toThrow('refused the payment: No.');
    await expect(buy()).rejects.toThrow('refused the payment: No.');
    const [shown, ...others] = seller.received.flatMap(({ headers }) => headers['x-payment'] ?? []);
    expect([JSON.parse(atob(shown!)).accepted, others]).toEqual([quote, [shown]]);
  });

  test("reads Bindu's execution_cost", () => {
    const payTo = newAddress();
    expect(executionCostSchema.parse({ amount: '0.01', pay_to_address: payTo })).toEqual([
      { amount: '0.01', token: 'USDC', network: 'base-sepolia', payTo },
    ]);
  });
});

test('the command line prices an agent, pays it within caps, and exports the ledger', async () => {
  const chain = await startChain();
  const { run, env, api } = await serveSkep([skillFolder(QUIZ), '--port', '0']);
  const [payer, payee] = [await chain.newPayer(), newAddress()];
  const file = `${scratchFolder({ 'local.json': `\ufeff${JSON.stringify(chain.network)}\r\n` })}/local.json`;
  await run('wallet', 'add-network', file);
  expect((await run('wallet', 'use', 'local')).stdout).toContain('Network: local');
  expect((await skep(['wallet', 'create', '--import'], env, `${payer.privateKey}\n`)).stdout).toContain(
    payer.address,
  );
  await run('price', QUIZ.name, '0.02', '--pay-to', payee);

  expect(await run('negotiate', TASK.task_summary, '--run')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs caps'),
  });
  await run('wallet', 'caps', '0.02', '1');
  const { stdout } = await run('negotiate', TASK.task_summary, '--run', '--json');
  expect(JSON.parse(stdout)).toMatchObject([
    { agent: QUIZ.name, accepted: true, task: { status: { state: 'completed' } } },
  ]);
  expect(await chain.balanceOf(payee)).toBe(20_000n);

  const [, id] = /spending .* (\S+)$/m.exec((await run('ledger')).stdout)!;
  expect((await run('ledger', '--result', id!)).stdout.trim()).toBe(TASK.task_summary);

  await api.agents.rename.mutate({ id: QUIZ.name, name: '=SUM(A1),"x"' });
  const lines = (await run('ledger', '--csv')).stdout.trim().split('\n');
  expect(lines).toEqual([
    'time,direction,status,amount,token,network,agent,task,payer,payee,transaction',
    expect.stringContaining(',spending,paid,0.02,USDC,local,http://'),
    expect.stringContaining(`,income,paid,0.02,USDC,local,"'=SUM(A1),""x""",`),
  ]);
});
