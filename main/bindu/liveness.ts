import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { TaskEngine } from '../tasks/engine.ts';
import type { GrpcClient } from './grpc.ts';

const READY_POLL_MS = 100;
const WEDGED_AFTER_MISSES = 3;

/** Marks the supervisor's own requests, so that they can be kept out of the agent's log. */
export const PROBE_QUERY = '?skep-probe';

const healthSchema = z.object({ application: z.object({ agent_did: z.string() }) });

/** Registration succeeds even when the port could not be bound, so only this shows that the core is ready. */
export async function answersAs(url: string, did: string, signal: AbortSignal): Promise<void> {
  for (;;) {
    const health = await fetch(`${url}/health${PROBE_QUERY}`, { signal })
      .then((response) => (response.ok ? response.json() : undefined))
      .catch(() => undefined);
    if (healthSchema.safeParse(health).data?.application.agent_did === did) return;
    await sleep(READY_POLL_MS, undefined, { signal });
  }
}

export interface LivenessOptions {
  core: GrpcClient<'BinduService'>;
  agentId: string;
  url: string;
  probeToken?: string;
  engine: TaskEngine;
  onWedged: (reason: string) => void;
}

/** Tells a busy core from a wedged one. Its HTTP side stands still for as long as a callback takes. */
export class Liveness {
  readonly #options: LivenessOptions;
  #misses = 0;

  constructor(options: LivenessOptions) {
    this.#options = options;
  }

  async probe(signal: AbortSignal): Promise<void> {
    try {
      await this.#heartbeat(signal);
      await this.#askWhileIdle(signal);
      this.#misses = 0;
    } catch (error) {
      if (++this.#misses >= WEDGED_AFTER_MISSES) {
        this.#options.onWedged(`The Python core missed ${this.#misses} heartbeats in a row.`);
      }
      throw error;
    }
  }

  async #heartbeat(signal: AbortSignal): Promise<void> {
    const { core, agentId } = this.#options;
    const { acknowledged } = await core.Heartbeat({ agentId, timestamp: Date.now() }, { signal });
    if (!acknowledged) throw new Error('The Python core no longer knows this agent.');
  }

  async #askWhileIdle(signal: AbortSignal): Promise<void> {
    const { engine } = this.#options;
    if (engine.load.working + engine.load.queued > 0) return;
    const busy = new AbortController();
    const stopListening = engine.events.add(() => busy.abort());
    try {
      await this.#askOverHttp(AbortSignal.any([signal, busy.signal]));
    } catch (error) {
      if (!busy.signal.aborted) throw error;
    } finally {
      stopListening();
    }
  }

  /** `/health` still says 200 after the core's worker has died. A JSON-RPC call does not. */
  async #askOverHttp(signal: AbortSignal): Promise<void> {
    const { url, probeToken } = this.#options;
    const response = await fetch(`${url}/${PROBE_QUERY}`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(probeToken && { authorization: `Bearer ${probeToken}` }),
      },
      body: JSON.stringify({
        jsonrpc: '2.0',
        id: randomUUID(),
        method: 'tasks/get',
        params: { taskId: randomUUID() },
      }),
      signal,
    });
    await response.arrayBuffer();
    if (!response.ok) throw new Error(`The Python core answers HTTP ${response.status}.`);
  }
}
