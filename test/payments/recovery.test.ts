import { describe, expect, test, vi } from 'vitest';
import { QUIZ, skillFolder } from '../negotiation/skills.ts';
import { serveSkep } from '../support/cli.ts';
import { rpcBody, sending } from '../support/edge.ts';
import { never, newAddress, signQuote, startChain } from './chain.ts';
import { joinChain, post, quoteOf, send, setPrice, startShop, statuses } from './market.ts';

const COMPLETED = { status: 200, body: { result: { status: { state: 'completed' } } } };
const UNKNOWN = { status: 503, body: { reason: 'payment-unknown' } };
const LOST = { success: false, errorReason: 'rpc_timeout', transaction: '', network: 'eip155:31337' };

describe('when the facilitator does not confirm', () => {
  test('and the chain shows the money, the task runs at once', async () => {
    const { url, chain, payer, quote, api } = await startShop();
    chain.facilitator.interfere = (settle) => settle().then(() => LOST);
    expect(await send(url, 'hello', (await signQuote(payer, quote)).header)).toMatchObject(COMPLETED);
    expect((await api.payments.ledger.query({})).entries).toMatchObject([
      { status: 'paid', transaction: expect.stringMatching(/^0x/) },
    ]);
  });

  test('a time-out is unknown, takes no second payment, and is owed once the money lands', async () => {
    const { url, chain, payer, payee, quote, api, runs } = await startShop();
    const { header, payment } = await signQuote(payer, quote);
    chain.facilitator.interfere = never;
    await joinChain(api, chain, 2_000);
    // On a busy machine the verification may time out first, which takes nothing.
    await expect.poll(() => send(url, 'hello', header)).toMatchObject(UNKNOWN);
    expect(await send(url, 'hello', (await signQuote(payer, quote)).header)).toMatchObject(UNKNOWN);
    expect([runs, await statuses(api), chain.facilitator.settlements]).toEqual([[], ['unknown'], 1]);

    await chain.mine(600);
    await chain.facilitator.settle(payment, quote);
    await api.payments.reconcile.mutate();
    expect(await statuses(api)).toEqual(['owed']);
    expect(await send(url, 'other work', header)).toMatchObject({ status: 402 });
    expect(await send(url, 'hello')).toMatchObject(COMPLETED);
    expect(await send(url, 'hello')).toMatchObject({ status: 402 });
    expect([await statuses(api), await chain.balanceOf(payee)]).toEqual([['paid'], 10_000n]);
  });

  test.for(['expires', 'is cancelled', 'is spent on something else'])(
    'an authorisation that %s buys nothing',
    async (fate) => {
      const { url, chain, payer, quote, api, runs } = await startShop();
      const { header, nonce } = await signQuote(payer, quote);
      chain.facilitator.interfere = async () => LOST;
      expect(await send(url, 'hello', header)).toMatchObject(UNKNOWN);

      const elsewhere = { ...quote, payTo: newAddress() };
      if (fate === 'expires') await chain.expireAuthorizations();
      else if (fate === 'is cancelled') await chain.call('cancelAuthorization', payer.address, nonce);
      else await chain.facilitator.settle((await signQuote(payer, elsewhere, { nonce })).payment, elsewhere);
      expect(await send(url, 'hello')).toMatchObject({ status: 402 });
      expect([runs, await statuses(api)]).toEqual([[], ['void']]);
    },
  );

  test('the outcome stays unknown while the chain cannot be read', async () => {
    const { url, chain, payer, quote, api } = await startShop();
    await api.payments.saveNetwork.mutate({
      ...chain.network,
      rpcUrl: chain.network.facilitatorUrl + '/supported',
    });
    chain.facilitator.interfere = (settle) => settle().then(() => LOST);
    expect(await send(url, 'hello', (await signQuote(payer, quote)).header)).toMatchObject(UNKNOWN);
    await joinChain(api, chain);
    expect(await send(url, 'hello')).toMatchObject(COMPLETED);
  });
});

test('a kill between settling and running loses neither the money nor the work', async () => {
  const chain = await startChain();
  const args = [skillFolder(QUIZ), '--auth', 'open', '--port', '0'];
  const first = await serveSkep(args);
  await joinChain(first.api, chain);
  const payee = await setPrice(first.api, QUIZ.name, '0.01');
  const url = first.agents[0]!.url!;
  const { header } = await signQuote(await chain.newPayer(), await quoteOf(url));
  chain.facilitator.interfere = (settle) => settle().then(() => first.kill('SIGKILL'));
  await expect(send(url, 'hello', header)).rejects.toThrow();
  await first.exited;

  const second = await serveSkep(args, first.env);
  await expect.poll(() => statuses(second.api)).toEqual(['owed']);
  expect((await second.api.tasks.list.query({})).tasks).toEqual([]);
  expect(await send(second.agents[0]!.url!, 'hello', header)).toMatchObject(COMPLETED);
  expect([await statuses(second.api), await chain.balanceOf(payee)]).toEqual([['paid'], 10_000n]);
});

test('a payment whose task cannot be stored is owed at once, and a second is not taken', async () => {
  const admit = vi.fn().mockRejectedValueOnce(new Error('The disk is full.'));
  const { url, chain, payer, payee, quote, api } = await startShop({
    prepare: async (host) => void host.features.push(() => ({ plugin: { admit } })),
  });
  expect((await send(url, 'hello', (await signQuote(payer, quote)).header)).body.error).toBeDefined();
  expect(await statuses(api)).toEqual(['owed']);
  expect(await send(url, 'hello', (await signQuote(payer, quote)).header)).toMatchObject(COMPLETED);
  expect([await statuses(api), await chain.balanceOf(payee)]).toEqual([['paid'], 10_000n]);
});

test('a payment that a crash parted from its task is owed after a restart', async () => {
  const admit = vi.fn(never);
  const { url, payer, quote, restart } = await startShop({
    prepare: async (host) => void host.features.push(() => ({ plugin: { admit } })),
  });
  send(url, 'hello', (await signQuote(payer, quote)).header).catch(() => {});
  await expect.poll(() => admit).toHaveBeenCalled();
  const { api, agent } = await restart();
  expect(await statuses(api)).toEqual(['owed']);
  expect(await send(agent.url!, 'hello')).toMatchObject(COMPLETED);
});

describe('paid work that fails', () => {
  test('is owed to that caller for that message, and runs free once', async () => {
    const { url, chain, payer, payee, quote, api, failures, runs, host, agent } = await startShop();
    failures[QUIZ.name] = 1;
    expect((await send(url, 'hello', (await signQuote(payer, quote)).header)).body.result.status.state).toBe(
      'failed',
    );
    expect((await api.payments.totals.query()).owed).toMatchObject([{ amount: '0.01' }]);

    const till = await host.market.tillOf(agent);
    const stranger = { id: 'task', callerId: 'stranger' } as never;
    const message = {
      messageId: 'id',
      role: 'user' as const,
      parts: [{ kind: 'text' as const, text: 'hello' }],
    };
    await expect(till.charge(stranger, message, [], undefined)).rejects.toThrow('charges for its work');

    const replies = await Promise.all([1, 2, 3].map(() => send(url, 'hello')));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 402, 402]);
    expect([runs.length, await statuses(api), await chain.balanceOf(payee)]).toEqual([2, ['paid'], 10_000n]);
  });

  test('can be run again by the owner, once', async () => {
    const { url, payer, quote, api, failures } = await startShop();
    failures[QUIZ.name] = 1;
    const failed = (await send(url, 'hello', (await signQuote(payer, quote)).header)).body.result;
    const paymentId = (await api.payments.ledger.query({ owedOnly: true })).entries[0]!.id;
    const id = await api.payments.runAgain.mutate({ paymentId });
    await expect(api.payments.runAgain.mutate({ paymentId })).rejects.toThrow('No work is owed');

    const get = async (id: string) => (await post(url, rpcBody('tasks/get', { id }))).body.result;
    expect((await get(failed.id)).metadata['x402.payment.rerun']).toBe(id);
    await expect.poll(async () => (await get(id)).status.state).toBe('completed');
  });

  test('includes work that a stop interrupts', async () => {
    const { url, payer, quote, runs, restart } = await startShop();
    const body = rpcBody('message/send', sending('hang', {}, { blocking: false }));
    await post(url, body, { 'payment-signature': (await signQuote(payer, quote)).header });
    await expect.poll(() => runs).toHaveLength(1);
    expect(await statuses((await restart()).api)).toEqual(['owed']);
  });

  test('does not include work that was delivered and then deleted', async () => {
    const { url, payer, quote, restart } = await startShop();
    const { contextId } = (await send(url, 'hello', (await signQuote(payer, quote)).header)).body.result;
    expect((await post(url, rpcBody('contexts/clear', { contextId }))).body.error).toBeUndefined();
    expect(await send((await restart()).agent.url!, 'hello')).toMatchObject({ status: 402 });
  });
});
