import type { Pool } from 'pg';
import type { RateLimiterAbstract } from 'rate-limiter-flexible';
import type { Client } from './caller.ts';
import { REFUSALS, type Refusal } from './refusals.ts';

/** Counts each caller's requests, across agents, in windows of one minute. */
export class RateLimits {
  readonly #pool?: Pool;
  #counter: Promise<RateLimiterAbstract> | undefined;

  /** With a `pool`, the hosts that share its database count together. */
  constructor(pool?: Pool) {
    this.#pool = pool;
  }

  async spend({ id, requestsPerMinute }: Client): Promise<Refusal | undefined> {
    if (requestsPerMinute === null) return undefined;
    this.#counter ??= import('rate-limiter-flexible').then(({ RateLimiterMemory, RateLimiterPostgres }) => {
      const window = { points: Number.MAX_SAFE_INTEGER, duration: 60 };
      const table = {
        storeClient: this.#pool,
        storeType: 'pool',
        tableName: 'rate_limits',
        tableCreated: true,
      };
      return this.#pool ? new RateLimiterPostgres({ ...window, ...table }) : new RateLimiterMemory(window);
    });
    // Each caller has a limit of its own, so the library only counts.
    const { consumedPoints, msBeforeNext } = await (await this.#counter).consume(id);
    if (consumedPoints <= requestsPerMinute) return undefined;
    return REFUSALS.tooFast(requestsPerMinute, Math.max(1, Math.ceil(msBeforeNext / 1000)));
  }
}
