import { SkepError, messageOf } from '../../base/errors.ts';
import type { Bid } from '../../negotiation/bid.ts';
import { biddingPlugin } from '../../negotiation/plugin.ts';
import type { BidRequest } from '../../negotiation/request.ts';
import { Round } from '../../negotiation/round.ts';
import { Buyer } from '../../payments/buyer.ts';
import { Ledger } from '../../payments/ledger.ts';
import { offersOf } from '../../payments/offer.ts';
import { chargingPlugin } from '../../payments/plugin.ts';
import { termsSchema } from '../../payments/protocol.ts';
import type { Price } from '../../payments/settings.ts';
import { Till } from '../../payments/till.ts';
import { Wallet } from '../../payments/wallet.ts';
import type { AgentFeature } from '../agent-feature.ts';
import type { Host } from '../host.ts';
import type { HostedAgent } from '../hosted-agent.ts';
import { candidatesOf } from './candidates.ts';

const ROUNDS_KEPT = 100;
/** Longer than a living host takes over a payment's claim, or to store the task that was paid for. */
const AUDIT_MS = 60_000;

/** The host's side of negotiation and payment: its agents sell, and its owner buys. */
export class Market implements Disposable {
  readonly ledger: Ledger;
  readonly wallet: Wallet;
  readonly buyer: Buyer;
  readonly #host: Host;
  readonly #tills = new WeakMap<HostedAgent, Promise<Till>>();
  readonly #rounds = new Map<string, Round>();

  constructor(host: Host) {
    this.#host = host;
    const lock = host.sharing?.cluster.lock;
    this.ledger = new Ledger(host.database, host.log, lock);
    this.ledger.changed.add(() => host.changes.notify('payments'));
    this.wallet = new Wallet(host.vault, lock);
    this.buyer = new Buyer(this.ledger, () => this.wallet.account(), lock);
  }

  /** Once the agents are loaded: puts right what a crash left, for stopped agents too. */
  async recover(): Promise<void> {
    const { agents, sharing, resources, log } = this.#host;
    await this.ledger.start(sharing && Date.now() - AUDIT_MS);
    await Promise.all(agents.all().map((agent) => this.tillOf(agent)));
    if (!sharing) return;
    // A host that has crashed may never start again, so the others look for what it left.
    const audit = (): void => {
      Promise.all(agents.all().map(async (agent) => (await this.tillOf(agent)).audit())).catch((error) =>
        log.warn(`Cannot audit the ledger: ${messageOf(error)}`),
      );
    };
    resources.adopt(setInterval(audit, AUDIT_MS).unref(), clearInterval);
  }

  [Symbol.dispose](): void {
    this.ledger.close();
  }

  tillOf(agent: HostedAgent): Promise<Till> {
    const { id: agentId, engine, log } = agent;
    const shared = this.#host.sharing !== undefined;
    const till = this.#tills.get(agent) ?? Till.open({ agentId, engine, log, shared, ledger: this.ledger });
    this.#tills.set(agent, till);
    return till;
  }

  /** Throws unless the agent could really collect these prices. */
  async checkPrices(agent: HostedAgent, prices: Price[]): Promise<void> {
    if (prices.length === 0) return;
    if (agent.settings.core !== 'builtin') {
      throw new SkepError(
        'price-needs-builtin-core',
        'The Python core would work unpaid, so a priced agent cannot use it. Switch to the built-in core, or remove the price.',
      );
    }
    await offersOf(prices, await this.ledger.settings.get());
  }

  /** The first price as people read it, and all of them as a quote would give them. */
  async bidPrice(prices: Price[]): Promise<Bid['price']> {
    const [first] = prices;
    if (!first) return undefined;
    const offers = await offersOf(prices, await this.ledger.settings.get());
    const { amount, token, network } = first;
    return {
      amount,
      token,
      network,
      accepts: offers.map(({ requirements }) => termsSchema.parse(requirements)),
    };
  }

  async negotiate(request: BidRequest, among?: string[], deadlineMs?: number): Promise<Round> {
    const candidates = await candidatesOf(this.#host, among);
    if (candidates.length === 0) {
      throw new SkepError('no-bidders', 'There is no agent to ask. Start one, or add a remote one.');
    }
    const round = await Round.open(candidates, request, deadlineMs);
    this.#rounds.set(round.id, round);
    for (const id of [...this.#rounds.keys()].slice(0, -ROUNDS_KEPT)) this.#rounds.delete(id);
    return round;
  }

  get latestRoundId(): string | undefined {
    return [...this.#rounds.keys()].at(-1);
  }

  round(id: string): Round {
    const round = this.#rounds.get(id);
    if (!round) throw new SkepError('round-not-found', 'Those bids are no longer held. Collect bids again.');
    return round;
  }
}

export const bidding: AgentFeature = async (agent) => {
  const { id: agentId, engine, log, host } = agent;
  const plugin = await biddingPlugin({
    agentId,
    engine,
    log,
    database: host.database,
    skills: () => agent.skills.usable,
    price: () => host.market.bidPrice(agent.settings.prices),
    concurrency: () => agent.limits.concurrency,
    embedder: () => host.models.embedder(),
  });
  return { plugin, [Symbol.asyncDispose]: () => Promise.resolve(plugin[Symbol.dispose]()) };
};

export const charging: AgentFeature = async (agent) => {
  const { market } = agent.host;
  await market.checkPrices(agent, agent.settings.prices);
  const plugin = chargingPlugin({
    ledger: market.ledger,
    till: await market.tillOf(agent),
    prices: () => agent.settings.prices,
    agent: () => ({
      name: agent.record.name,
      description: agent.skills.usable[0]?.description ?? '',
      did: agent.record.did,
    }),
  });
  return { plugin };
};
