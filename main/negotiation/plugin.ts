import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { parseParams } from '../a2a/errors.ts';
import type { Reply } from '../a2a/http.ts';
import { parseJson } from '../a2a/json.ts';
import type { EdgePlugin, RouteRequest } from '../a2a/served-agent.ts';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { Embedder } from '../models/embedder.ts';
import type { Skill } from '../skills/skill.ts';
import type { Database } from '../storage/database.ts';
import { countPaused } from '../storage/workload-store.ts';
import type { TaskEngine } from '../tasks/engine.ts';
import { type Bid, calculateBid } from './bid.ts';
import { type BidRequest, bidRequestSchema } from './request.ts';
import { RunTimes } from './run-times.ts';
import { SkillMatcher } from './skill-match.ts';

/** For each address that asks. */
const BIDS_PER_MINUTE = 300;

export interface BiddingOptions {
  agentId: string;
  engine: TaskEngine;
  database: Database;
  log: Log;
  skills: () => Skill[];
  price: () => Promise<Bid['price']>;
  concurrency: () => number;
  embedder?: () => Promise<Embedder | undefined>;
}

/** Answers `POST /agent/negotiation`, for anyone who asks. */
export async function biddingPlugin(options: BiddingOptions): Promise<EdgePlugin & Disposable> {
  const { agentId, engine, database, log } = options;
  const matcher = new SkillMatcher(log);
  const runTimes = await RunTimes.follow(database, agentId, engine);
  const limiter = new RateLimiterMemory({ points: BIDS_PER_MINUTE, duration: 60 });

  async function bid(request: BidRequest): Promise<Bid> {
    const skills = options.skills();
    const embedder = await options.embedder?.().catch((error: unknown) => {
      log.warn(`Bidding on wording alone: ${messageOf(error)}`);
      return undefined;
    });
    const matches = await matcher.match(skills, request, embedder);
    const workload = {
      paused: await countPaused(database, agentId),
      active: engine.load.working + engine.load.queued,
      concurrency: options.concurrency(),
      typicalRunMs: runTimes.typicalMs,
    };
    return calculateBid({ skills, workload, price: await options.price() }, request, matches);
  }

  async function handle({ request, body }: RouteRequest): Promise<Reply> {
    let asked: BidRequest;
    try {
      await limiter.consume(request.socket.remoteAddress ?? '');
      asked = parseParams(bidRequestSchema, parseJson(body));
    } catch (error) {
      if (!(error instanceof RateLimiterRes)) return { status: 400, body: { error: messageOf(error) } };
      const seconds = Math.ceil(error.msBeforeNext / 1000);
      return {
        status: 429,
        headers: { 'retry-after': String(seconds) },
        body: {
          error: `The limit is ${BIDS_PER_MINUTE} requests for bids a minute. Try again in ${seconds} s.`,
        },
      };
    }
    return { body: await bid(asked) };
  }

  return {
    routes: [{ method: 'POST', path: '/agent/negotiation', handle }],
    [Symbol.dispose]: () => runTimes[Symbol.dispose](),
  };
}
