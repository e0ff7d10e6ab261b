import { randomUUID } from 'node:crypto';
import { x402Client, x402HTTPClient } from '@x402/core/client';
import { decodePaymentResponseHeader } from '@x402/core/http';
import { ExactEvmScheme } from '@x402/evm/exact/client';
import { expect, test } from 'vitest';
import { QUIZ } from '../negotiation/skills.ts';
import { binduSending, rpcBody, sending } from '../support/edge.ts';
import { newAddress, signQuote } from './chain.ts';
import { post, send, startShop, statuses } from './market.ts';

test('unpaid work gets the quote on every method that runs work, and leaves no task', async () => {
  const { url, chain, payee, runs, api, agent } = await startShop();
  const v1 = () => ({ message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text: 'hi' }] } });
  const version = { 'a2a-version': '1.0' };
  const replies = await Promise.all([
    ...['message/send', 'message/stream'].flatMap((method) =>
      [
        sending('hi'),
        binduSending('hi'),
        sending('hi', { metadata: { 'x402.payment.status': 'payment-completed' } }),
      ].map((params) => post(url, rpcBody(method, params))),
    ),
    ...['SendMessage', 'SendStreamingMessage'].map((method) => post(url, rpcBody(method, v1()), version)),
    ...['send', 'stream'].map((verb) => post(`${url}/message:${verb}`, JSON.stringify(v1()), version)),
  ]);
  for (const reply of replies) {
    expect(reply).toMatchObject({ status: 402, body: { x402Version: 2, agent: { did: agent.record.did } } });
    expect(reply.body.accepts).toEqual([
      {
        scheme: 'exact',
        network: 'eip155:31337',
        asset: chain.network.token.address,
        amount: '10000',
        payTo: payee,
        maxTimeoutSeconds: 60,
        extra: { name: 'USDC', version: '2' },
      },
    ]);
  }
  expect([runs, (await api.tasks.list.query({})).tasks]).toEqual([[], []]);
  expect(await (await fetch(`${url}/.well-known/agent-card.json`)).text()).toContain(payee);
});

test("the x402 library's client pays, and the receipt is on the reply and the task", async () => {
  const { url, chain, payer, payee, api } = await startShop();
  const client = new x402HTTPClient(
    x402Client.fromConfig({
      schemes: [{ network: 'eip155:31337', client: new ExactEvmScheme(payer) }],
      spendControls: false,
    }),
  );
  const body = rpcBody('message/send', sending('hello'));
  const refused = await post(url, body);
  const payment = await client.createPaymentPayload(
    client.getPaymentRequiredResponse((name) => refused.headers.get(name)),
  );
  const paid = await post(url, body, client.encodePaymentSignatureHeader(payment));

  const receipt = decodePaymentResponseHeader(paid.headers.get('payment-response')!);
  expect(receipt).toMatchObject({
    success: true,
    transaction: expect.stringMatching(/^0x[\da-f]{64}$/),
    amount: '10000',
  });
  expect(paid.body.result).toMatchObject({
    status: { state: 'completed' },
    metadata: { 'x402.payment.status': 'payment-completed', 'x402.payment.receipts': [receipt] },
  });
  expect([await chain.balanceOf(payer.address), await chain.balanceOf(payee)]).toEqual([990_000n, 10_000n]);
  expect(await api.payments.totals.query()).toEqual({
    income: [{ amount: '0.01', token: 'USDC', network: 'local' }],
    spending: [],
    owed: [],
  });
});

test("a stream is paid for through Bindu's header", async () => {
  const { url, chain, payer, payee, quote } = await startShop();
  const { header } = await signQuote(payer, quote);
  const reply = await post(url, rpcBody('message/stream', binduSending('hello')), { 'x-payment': header });
  expect([reply.text, await chain.balanceOf(payee)]).toEqual([
    expect.stringContaining('"completed"'),
    10_000n,
  ]);
});

test('one authorisation runs one task, whether it comes ten times at once, later, or respelt', async () => {
  const { url, chain, payer, payee, quote, runs, restart } = await startShop();
  const { header, nonce } = await signQuote(payer, quote);
  const replies = await Promise.all(Array.from({ length: 10 }, () => send(url, 'hello', header)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, ...Array(9).fill(402)]);

  const { agent } = await restart();
  const respelt = await signQuote(payer, quote, { nonce: `0x${nonce.slice(2).toUpperCase()}` });
  for (const replay of [header, respelt.header]) {
    expect(await send(agent.url!, 'hello', replay)).toMatchObject({
      status: 402,
      body: { error: expect.stringContaining('already been used') },
    });
  }
  expect([runs.length, chain.facilitator.settlements, await chain.balanceOf(payee)]).toEqual([1, 1, 10_000n]);
});

test('a bad payment is refused with its reason, and nothing moves', async () => {
  const { url, chain, payer, payee, quote, runs, api } = await startShop();
  const now = Math.floor(Date.now() / 1000);
  const pauper = await chain.newPayer(9_999n);
  const changed = async (changes: Record<string, string>) => (await signQuote(payer, quote, changes)).header;
  const unfunded = (await signQuote(pauper, quote)).header;
  const cases = [
    [await changed({ value: '9999' }), 'differs from the quote'],
    [(await signQuote(payer, { ...quote, amount: '1' })).header, 'differs from the quote'],
    [await changed({ to: newAddress() }), 'differs from the quote'],
    [(await signQuote(payer, { ...quote, network: 'eip155:1' })).header, 'differs from the quote'],
    [await changed({ validBefore: String(now - 1) }), 'expired'],
    [await changed({ validBefore: String(now + 86_400) }), 'over two hours'],
    [(await signQuote(pauper, quote, { from: payer.address })).header, 'signature'],
    [unfunded, 'insufficient'],
    ['not base64!', 'not an x402 version 2 payment'],
    [btoa('{"x402Version":1}'), 'not an x402 version 2 payment'],
  ];
  for (const [header, reason] of cases) {
    expect(await send(url, 'hello', header)).toMatchObject({
      status: 402,
      body: { error: expect.stringContaining(reason!) },
    });
  }
  expect([runs, await statuses(api), await chain.balanceOf(payee)]).toEqual([[], [], 0n]);

  await chain.call('mint', pauper.address, 1n);
  expect(await send(url, 'hello', unfunded)).toMatchObject({ status: 200 });
});

test('no money is taken for a task that the agent could not take', async () => {
  const { url, chain, payer, quote, agent, runs } = await startShop({
    overrides: { auth: 'open', maxConcurrent: 1, maxQueued: 0 },
  });
  const { header } = await signQuote(payer, quote);
  expect((await send(url, 'hello', header, { referenceTaskIds: ['missing'] })).body.error).toMatchObject({
    code: -32001,
  });

  void agent.engine.submit({
    callerId: 'owner',
    message: { messageId: 'first', role: 'user', parts: [{ kind: 'text', text: 'hang' }] },
  });
  await expect.poll(() => runs).toHaveLength(1);
  expect((await send(url, 'hello', header)).body.error.message).toMatch(/queue/i);
  expect([chain.facilitator.settlements, await chain.balanceOf(payer.address)]).toEqual([0, 1_000_000n]);
});

test('a task is charged once, however many turns it takes or times its message is sent', async () => {
  const { url, chain, payer, payee, quote } = await startShop();
  const first = { messageId: randomUUID() };
  const { id: taskId } = (await send(url, 'ask', (await signQuote(payer, quote)).header, first)).body.result;
  expect((await send(url, 'ask', (await signQuote(payer, quote)).header, first)).body.result.id).toBe(taskId);
  expect((await send(url, 'this one', undefined, { taskId })).body.result.status.state).toBe('completed');
  expect(await chain.balanceOf(payee)).toBe(10_000n);
});

test('a facilitator that is down takes nothing and runs nothing', async () => {
  const { url, chain, payer, quote, runs, api } = await startShop();
  chain.stopFacilitator();
  const reply = await send(url, 'hello', (await signQuote(payer, quote)).header);
  expect([reply.status, reply.body.reason, runs, await statuses(api)]).toEqual([
    503,
    'facilitator-unreachable',
    [],
    [],
  ]);
});

test('a price that could not be collected is refused', async () => {
  const { api, agent, payee } = await startShop();
  const id = QUIZ.name;
  const price = { amount: '0.01', network: 'local', payTo: payee };
  const cases = [
    [{ amount: '0.0000001' }, '6 decimal places'],
    [{ amount: '0' }, 'above zero'],
    [{ token: 'EURC' }, 'no token EURC'],
    [{ network: 'moon' }, 'no payment network "moon"'],
    [{ network: 'base' }, 'no facilitator'],
    [{ payTo: '0x036cbD53842c5426634e7929541eC2318f3dCF7e' }, 'mistyped'],
    [{ payTo: `0x${'0'.repeat(40)}` }, 'nobody holds'],
  ] as const;
  for (const [change, reason] of cases) {
    await expect(api.payments.setPrices.mutate({ id, prices: [{ ...price, ...change }] })).rejects.toThrow(
      reason,
    );
  }

  await expect(api.agents.update.mutate({ id, settings: { core: 'bindu' } })).rejects.toThrow(
    'would work unpaid',
  );
  expect(agent.url).toBeUndefined();
  await expect(api.payments.setPrices.mutate({ id, prices: [price] })).rejects.toThrow('would work unpaid');
});
