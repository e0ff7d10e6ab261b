import { SkepError } from '../../base/errors.ts';
import type { Flight, Member } from './member.ts';
import type { Roster } from './roster.ts';

export interface Claim {
  /** The id that the bee will know the task by. */
  id: string;
  flight: Flight;
  priority: number;
  /** Bees that have already failed this task. */
  shunned: ReadonlySet<Member>;
}

interface Waiter extends Claim {
  arrival: number;
  resolve(member: Member): void;
  reject(error: unknown): void;
  /** Runs while no bee that could take it is online. */
  patience?: NodeJS.Timeout;
}

const isFree = (member: Member): boolean => member.online && member.load < 1;
const suits = (member: Member, { flight, shunned }: Claim): boolean =>
  member.offers(flight.capability) && !shunned.has(member);

/**
 * Hands out the bees' places: by priority, then in arrival order, each to the least loaded bee. No bee is given
 * more than it runs at once, because a stock bee cannot take a task out of its own queue.
 */
export class Slots {
  readonly #roster: Roster;
  readonly #patienceMs: number;
  /** By capability, so that a busy one does not hold up the others. Each line is in serving order. */
  readonly #lines = new Map<string, Waiter[]>();
  #counter = 0;

  constructor(roster: Roster, patienceMs: number) {
    this.#roster = roster;
    this.#patienceMs = patienceMs;
    roster.changed.add(() => {
      this.#serve();
      for (const waiter of [...this.#lines.values()].flat()) this.#watch(waiter);
    });
  }

  get waiting(): number {
    return [...this.#lines.values()].reduce((sum, line) => sum + line.length, 0);
  }

  /** Resolves to the bee whose `flights` now hold the claim. `onWait` is called if none is free at once. */
  async take(claim: Claim, signal: AbortSignal, onWait: () => void): Promise<Member> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<Member>();
    const waiter: Waiter = { ...claim, arrival: ++this.#counter, resolve, reject };
    const line = this.#lines.getOrInsert(claim.flight.capability, []);
    line.splice(line.findLastIndex(({ priority }) => priority >= claim.priority) + 1, 0, waiter);
    this.#serve();
    if (line.lastIndexOf(waiter) < 0) return promise;

    const withdraw = (): void => this.#refuse(waiter, signal.reason);
    signal.addEventListener('abort', withdraw);
    this.#watch(waiter);
    onWait();
    return promise.finally(() => signal.removeEventListener('abort', withdraw));
  }

  release(member: Member, id: string): void {
    member.flights.delete(id);
    this.#serve();
  }

  #serve(): void {
    for (;;) {
      const free = this.#roster.all().filter(isFree);
      const [next] = [...this.#lines]
        .filter(([capability]) => free.some((member) => member.offers(capability)))
        .flatMap(([, line]) => line.find((waiter) => free.some((member) => suits(member, waiter))) ?? [])
        .sort((a, b) => b.priority - a.priority || a.arrival - b.arrival);
      const [member] = free
        .filter((each) => next && suits(each, next))
        .sort((a, b) => a.load - b.load || a.turn - b.turn);
      if (!next || !member) return this.#roster.stirred.notify();
      this.#drop(next);
      member.turn = ++this.#counter;
      member.flights.set(next.id, next.flight);
      next.resolve(member);
    }
  }

  #watch(waiter: Waiter): void {
    if (this.#roster.all().some((member) => member.online && suits(member, waiter))) {
      clearTimeout(waiter.patience);
      waiter.patience = undefined;
      return;
    }
    waiter.patience ??= setTimeout(() => {
      const cause = `No bee that offers "${waiter.flight.capability}" came online within ${this.#patienceMs / 1000} s.`;
      this.#refuse(waiter, new SkepError('no-bee', `${cause} Start one, and send the task again.`));
    }, this.#patienceMs);
  }

  #refuse(waiter: Waiter, error: unknown): void {
    this.#drop(waiter);
    waiter.reject(error);
  }

  #drop(waiter: Waiter): void {
    const { capability } = waiter.flight;
    const line = this.#lines.get(capability) ?? [];
    const index = line.indexOf(waiter);
    if (index >= 0) line.splice(index, 1);
    if (line.length === 0) this.#lines.delete(capability);
    clearTimeout(waiter.patience);
  }
}
