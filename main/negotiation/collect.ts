import { z } from 'zod';
import type { AgentClient } from '../a2a/client/agent-client.ts';
import { baseOf } from '../a2a/client/profile.ts';
import { readAtMost } from '../a2a/http.ts';
import { parseJson } from '../a2a/json.ts';
import { unreachable } from '../a2a/outbound.ts';
import { messageOf } from '../base/errors.ts';
import type { Through } from '../payments/order.ts';
import { type Bid, bidSchema } from './bid.ts';
import type { BidRequest } from './request.ts';

export const DEFAULT_DEADLINE_MS = 5_000;
const REPLY_BYTES = 1024 * 1024;

/** An agent that may be asked, here or elsewhere. */
export interface Candidate {
  name: string;
  url: string;
  /** For an agent that the ordinary `fetch` cannot reach. */
  fetch?: typeof fetch;
  connect(through?: Through): Promise<AgentClient>;
}

/** An agent's bid, or why there is none. */
export type Answer = { candidate: Candidate } & ({ bid: Bid } | { problem: string });

const refusalSchema = z.object({ error: z.string() });

async function askForBid(candidate: Candidate, request: BidRequest, signal: AbortSignal): Promise<Bid> {
  const url = new URL('agent/negotiation', baseOf(candidate.url));
  const headers = { 'content-type': 'application/json' };
  const response = await (candidate.fetch ?? fetch)(url, {
    method: 'POST',
    headers,
    body: JSON.stringify(request),
    signal,
  }).catch((error: unknown) => Promise.reject(unreachable(url, error)));
  const bytes = response.body ? await readAtMost(response.body, REPLY_BYTES, 'The bid') : Buffer.alloc(0);
  const reply = await Promise.try(parseJson, bytes).catch(() => undefined);
  if (!response.ok) {
    const reason =
      refusalSchema.safeParse(reply).data?.error.slice(0, 300) ?? 'It may not take part in negotiation.';
    throw new Error(`It answered HTTP ${response.status}. ${reason}`);
  }
  const bid = bidSchema.safeParse(reply).data;
  if (!bid) throw new Error('Its reply is not a bid.');
  return bid;
}

/** Asks everyone at once. One that is slow or broken costs the others nothing. */
export function collectBids(
  candidates: Candidate[],
  request: BidRequest,
  deadlineMs: number,
): Promise<Answer[]> {
  const deadline = AbortSignal.timeout(deadlineMs);
  return Promise.all(
    candidates.map((candidate) =>
      askForBid(candidate, request, deadline).then(
        (bid) => ({ candidate, bid }),
        (error: unknown) => ({
          candidate,
          problem: deadline.aborted ? `It did not answer within ${deadlineMs} ms.` : messageOf(error),
        }),
      ),
    ),
  );
}
