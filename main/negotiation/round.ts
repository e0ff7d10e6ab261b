import { randomUUID } from 'node:crypto';
import type { WireTask } from '../a2a/wire.ts';
import { messageOf } from '../base/errors.ts';
import { KeyedLock } from '../base/keyed-lock.ts';
import { LIMITS } from '../base/limits.ts';
import { ApprovalNeeded, type Payer, type Quote, type Through } from '../payments/order.ts';
import { type Part, textOf } from '../tasks/task.ts';
import { type Answer, type Candidate, DEFAULT_DEADLINE_MS, collectBids } from './collect.ts';
import { type Preference, type RankedBid, rankBids } from './rank.ts';
import type { BidRequest } from './request.ts';

/** The owner's answer to a `needs-approval` award. */
export interface Consent {
  approved?: Quote;
  /** The URL of the agent whose quote was turned down. */
  declined?: string;
}

export interface AwardOptions extends Preference, Consent {
  /** The request's summary and details, unless given. */
  parts?: Part[];
  /** Without one, an agent that asks for payment is passed over. */
  buyer?: Payer;
  /** Whether the wallet's caps may stand in for the owner. */
  unattended?: boolean;
}

export interface Failure {
  agent: string;
  reason: string;
}

export type Award = { failures: Failure[] } & (
  | { status: 'awarded'; agent: string; url: string; task: WireTask }
  | { status: 'needs-approval'; agent: string; url: string; quote: Quote; reason: string }
  | { status: 'failed' }
);

/** One task's bids, and its award. However often it is awarded, it is done once and paid for once. */
export class Round {
  readonly id: string = randomUUID();
  readonly #request: BidRequest;
  readonly #answers: Answer[];
  readonly #lock = new KeyedLock();
  /** By agent URL. A message whose fate is unknown is sent again under its id, so that it cannot run twice. */
  readonly #messageIds = new Map<string, string>();
  /** By agent URL. A task that was lost sight of is asked after, as Bindu would charge for its message again. */
  readonly #taskIds = new Map<string, string>();
  readonly #failures = new Map<string, Failure>();
  #awarded?: Award;

  static async open(
    candidates: Candidate[],
    request: BidRequest,
    deadlineMs = DEFAULT_DEADLINE_MS,
  ): Promise<Round> {
    const distinct = [...new Map(candidates.map((candidate) => [candidate.url, candidate])).values()];
    return new Round(request, await collectBids(distinct, request, deadlineMs));
  }

  private constructor(request: BidRequest, answers: Answer[]) {
    this.#request = request;
    this.#answers = answers;
  }

  /** Set once an agent has done the task. */
  get awarded(): Award | undefined {
    return this.#awarded;
  }

  rank(preference: Preference = {}): RankedBid[] {
    return rankBids(this.#answers, this.#request, preference);
  }

  /** Goes down the accepting agents until one does the task, or until one's quote needs the owner. */
  award(options: AwardOptions = {}): Promise<Award> {
    return this.#lock.run('award', async () => this.#awarded ?? this.#goDown(options));
  }

  async #goDown(options: AwardOptions): Promise<Award> {
    const failures = (): Failure[] => [...this.#failures.values()];
    if (!options.approved && !options.declined) this.#failures.clear();
    for (const bid of this.rank(options)) {
      const { agent, url } = bid;
      if (url === options.declined) this.#failures.set(url, { agent, reason: 'Its quote was not approved.' });
      const candidate = this.#answers.find((answer) => answer.candidate.url === url)?.candidate;
      if (!candidate || !bid.accepted || this.#failures.has(url)) continue;
      try {
        const task = await this.#engage(candidate, bid, options);
        return (this.#awarded = { status: 'awarded', agent, url, task, failures: failures() });
      } catch (error) {
        const reason = messageOf(error);
        if (error instanceof ApprovalNeeded) {
          return { status: 'needs-approval', agent, url, quote: error.quote, reason, failures: failures() };
        }
        this.#failures.set(url, { agent, reason });
      }
    }
    return { status: 'failed', failures: failures() };
  }

  /** An agent that has just been paid gets a second try, as Skep's agents owe one and nobody else can be paid. */
  async #engage(candidate: Candidate, bid: RankedBid, options: AwardOptions): Promise<WireTask> {
    const { buyer, approved, unattended = false } = options;
    const send = (through?: Through): Promise<WireTask> => this.#send(candidate, bid, through, options);
    if (!buyer) return send();
    const order = {
      key: this.id,
      ceiling: bid.ceiling,
      terms: bid.price?.accepts,
      unattended,
      approved,
    };
    const paidBefore = await buyer.paymentFor(this.id);
    try {
      return await buyer.purchase(order, send);
    } catch (error) {
      const payment = await buyer.paymentFor(this.id);
      if (payment?.state !== 'paid' || payment.id === paidBefore?.id) throw error;
      return buyer.purchase(order, send).catch(() => Promise.reject(error as Error));
    }
  }

  async #send(
    candidate: Candidate,
    bid: RankedBid,
    through: Through | undefined,
    { parts, buyer }: AwardOptions,
  ): Promise<WireTask> {
    const { task_summary, task_details } = this.#request;
    const text = [task_summary, task_details].filter(Boolean).join('\n\n');
    const messageId = this.#messageIds.get(candidate.url) ?? randomUUID();
    this.#messageIds.set(candidate.url, messageId);
    const client = await candidate.connect(through);
    const signal = AbortSignal.timeout(LIMITS.taskTimeoutMs);
    // An agent with several skills should use the one that won. Bindu's core forgets a skill's id.
    const [best] = bid.skill_matches ?? [];
    const metadata = best && { skillId: best.skill_id === 'unknown' ? best.skill_name : best.skill_id };
    const seller = { target: candidate.url, endpoint: client.profile.endpoint };
    const checkAndKeep = async (task: WireTask): Promise<void> => {
      if (client.verify(task) === 'failed') throw new Error("The result's signature does not hold.");
      await buyer?.keep(this.id, { ...seller, task });
    };
    const takenId = this.#taskIds.get(candidate.url);
    const taken =
      takenId === undefined ? undefined : await client.get(takenId, signal).catch(() => undefined);
    const outgoing = { messageId, metadata, parts: parts ?? [{ kind: 'text' as const, text }] };
    await buyer?.keep(this.id, { ...seller, message: outgoing });
    let task = taken ?? (await client.send(outgoing, signal));
    this.#taskIds.set(candidate.url, task.id);
    await checkAndKeep(task);
    for await (const latest of client.follow(task, signal)) task = latest;
    await checkAndKeep(task);
    const { state, message } = task.status;
    if (state === 'failed' || state === 'rejected' || state === 'canceled') {
      this.#messageIds.delete(candidate.url);
      this.#taskIds.delete(candidate.url);
      throw new Error(textOf(message?.parts ?? []).slice(0, 500) || `The task ended as ${state}.`);
    }
    if (state === 'unknown') throw new Error('The agent does not know what became of the task.');
    return task;
  }
}

/** Repeats `award` with the answer to each quote that needs one, until it has an end. */
export async function awardAsking(
  award: (consent: Consent) => Promise<Award>,
  ask: (pending: Extract<Award, { status: 'needs-approval' }>) => boolean | Promise<boolean>,
): Promise<Exclude<Award, { status: 'needs-approval' }>> {
  let outcome = await award({});
  while (outcome.status === 'needs-approval') {
    outcome = await award((await ask(outcome)) ? { approved: outcome.quote } : { declined: outcome.url });
  }
  return outcome;
}
