import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { fromUnits } from '../../payments/money.ts';
import { capsSchema, findNetwork, networkSchema, networksOf, pricesSchema } from '../../payments/settings.ts';
import { type LedgerEntry, entryOf, moneyOf, toCsv } from '../../payments/statement.ts';
import { privateKeySchema } from '../../payments/wallet.ts';
import type { Payment } from '../../storage/payment-store.ts';
import type { Host } from '../host.ts';
import { connectTo } from '../remotes.ts';
import { agentProcedure, procedure, router } from './trpc.ts';

async function entriesOf(host: Host, payments: Payment[]): Promise<LedgerEntry[]> {
  const networks = networksOf(await host.market.ledger.settings.get());
  const agents = [...host.agents.all(), ...host.agents.removed()];
  const names = new Map(agents.map(({ id, record }) => [id, record.name]));
  return payments.map((payment) => entryOf(payment, networks, names.get(payment.agent)));
}

async function requirePaid({ market: { ledger } }: Host, id: string): Promise<void> {
  await ledger.reconcileAll();
  if ((await ledger.store.find({ id, state: 'paid' })).length > 0) return;
  throw new SkepError(
    'result-not-found',
    'The chain does not show that payment, so it has bought no task. See the ledger.',
  );
}

export const paymentsRouter = router({
  settings: procedure.query(async ({ ctx: { host } }) => {
    const settings = await host.market.ledger.settings.get();
    const network = findNetwork(settings, settings.network);
    const spentToday = fromUnits(await host.market.buyer.spentToday(network), network.token.decimals);
    return { network, networks: networksOf(settings), caps: settings.caps, spentToday };
  }),

  /** The wallet's address, or `null` before there is one. */
  wallet: procedure.query(async ({ ctx: { host } }) => (await host.market.wallet.address()) ?? null),

  balance: procedure.query(async ({ ctx: { host } }) => {
    const { address } = await host.market.wallet.account();
    const settings = await host.market.ledger.settings.get();
    const network = findNetwork(settings, settings.network);
    const { readBalance } = await import('../../payments/chain.ts');
    return fromUnits(await readBalance(network, address), network.token.decimals);
  }),

  createWallet: procedure
    .input(z.object({ privateKey: privateKeySchema.optional() }))
    .mutation(({ ctx: { host }, input }) => host.market.wallet.create(input.privateKey)),

  setCaps: procedure
    .input(z.object({ caps: capsSchema.optional() }))
    .mutation(({ ctx: { host }, input }) =>
      host.market.ledger.configure((settings) => ({ ...settings, caps: input.caps })),
    ),

  useNetwork: procedure
    .input(z.object({ name: z.string() }))
    .mutation(({ ctx: { host }, input }) =>
      host.market.ledger.configure((settings) => ({ ...settings, network: input.name })),
    ),

  /** Adds a network, or replaces the one of that name. */
  saveNetwork: procedure.input(networkSchema).mutation(({ ctx: { host }, input }) =>
    host.market.ledger.configure((settings) => ({
      ...settings,
      networks: [...settings.networks.filter(({ name }) => name !== input.name), input],
    })),
  ),

  setPrices: agentProcedure
    .input(z.object({ prices: pricesSchema }))
    .mutation(async ({ ctx: { host, agent }, input }) => {
      await host.market.checkPrices(agent, input.prices);
      await agent.configure({ prices: input.prices });
    }),

  ledger: procedure
    .input(
      z.object({
        owedOnly: z.boolean().default(false),
        cursor: z.string().nullish(),
        limit: z.int().min(1).max(10_000).default(50),
      }),
    )
    .query(async ({ ctx: { host }, input: { owedOnly, cursor, limit } }) => {
      const payments = await host.market.ledger.store.page(
        owedOnly ? { work: 'owed' } : {},
        limit,
        cursor ?? undefined,
      );
      return { entries: await entriesOf(host, payments), nextCursor: payments[limit - 1]?.id };
    }),

  totals: procedure.query(async ({ ctx: { host } }) => {
    const { store, settings } = host.market.ledger;
    const networks = networksOf(await settings.get());
    const [paid, owed] = await Promise.all([store.sums({ state: 'paid' }), store.sums({ work: 'owed' })]);
    const of = (direction: Payment['direction'], sums = paid): ReturnType<typeof moneyOf>[] =>
      sums.filter((sum) => sum.direction === direction).map((sum) => moneyOf(sum, networks));
    return { income: of('income'), spending: of('spending'), owed: of('income', owed) };
  }),

  csv: procedure.query(async ({ ctx: { host } }) => {
    const payments = await host.market.ledger.store.page({}, Number.MAX_SAFE_INTEGER);
    return toCsv(await entriesOf(host, payments.reverse()));
  }),

  /**
   * The task that a payment bought. One that was unfinished when last seen is fetched from its agent.
   * If a crash came before the agent's answer, the message goes again, with no payment, and so finds its task.
   */
  result: procedure.input(z.object({ paymentId: z.string() })).query(async ({ ctx: { host }, input }) => {
    const { purchases } = host.market.ledger;
    const kept = await purchases.find(input.paymentId);
    if (!kept) {
      throw new SkepError(
        'result-not-found',
        'No task is stored for that payment. Give the id of some spending that an agent took a task for.',
      );
    }
    const { target } = kept;
    if ('task' in kept && kept.task.status.state === 'completed') return kept.task;
    if ('message' in kept) await requirePaid(host, input.paymentId);
    const client = await connectTo(host, target);
    const latest = await ('task' in kept ? client.get(kept.task.id) : client.send(kept.message));
    if (client.verify(latest) === 'failed')
      throw new SkepError(
        'bad-signature',
        "The result does not match the agent's signature. Do not trust it.",
      );
    await purchases.put(input.paymentId, { target, task: latest });
    return latest;
  }),

  /** Asks the chain now about every payment whose outcome is unknown. */
  reconcile: procedure.mutation(({ ctx: { host } }) => host.market.ledger.reconcileAll()),

  /** Runs owed work for its caller, and returns the new task's id. */
  runAgain: procedure
    .input(z.object({ paymentId: z.string() }))
    .mutation(async ({ ctx: { host }, input }) => {
      const [payment] = await host.market.ledger.store.find({ id: input.paymentId, direction: 'income' });
      if (!payment) throw new SkepError('payment-not-found', 'There is no such income. Refresh the ledger.');
      const till = await host.market.tillOf(host.agents.get(payment.agent));
      return (await till.runAgain(payment)).id;
    }),
});
