import type { RateLimiterMemory } from 'rate-limiter-flexible';
import type { Client } from './caller.ts';
import { REFUSALS, type Refusal } from './refusals.ts';

/** Counts each caller's requests, across agents, in windows of one minute. */
export class RateLimits {
  #counter: Promise<RateLimiterMemory> | undefined;

  async spend({ id, requestsPerMinute }: Client): Promise<Refusal | undefined> {
    if (requestsPerMinute === null) return undefined;
    this.#counter ??= import('rate-limiter-flexible').then(
      ({ RateLimiterMemory }) => new RateLimiterMemory({ points: Number.MAX_SAFE_INTEGER, duration: 60 }),
    );
    // Each caller has a limit of its own, so the library only counts.
    const { consumedPoints, msBeforeNext } = await (await this.#counter).consume(id);
    if (consumedPoints <= requestsPerMinute) return undefined;
    return REFUSALS.tooFast(requestsPerMinute, Math.max(1, Math.ceil(msBeforeNext / 1000)));
  }
}
