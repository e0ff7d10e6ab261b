import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SkepError, messageOf } from '../main/base/errors.ts';
import type { Services } from '../main/bindu/contract.ts';
import { connectGrpc } from '../main/bindu/grpc.ts';
import { CHANNEL_SCHEME } from '../main/code/channel.ts';
import { socketAddress, socketPath } from '../main/code/socket.ts';
import { serveCallbacks } from './callback-server.ts';
import type { BinduConfig, MessageHandler, RunningAgent } from './types.ts';
import { findVenue, type Venue } from './venue.ts';

const HEARTBEAT_MS = 1_000;
const LONGEST_RETRY_MS = 5_000;
const FAREWELL_MS = 5_000;

type Registration = Services['BinduService']['RegisterAgent'];

/** One registration with one host. */
interface Membership extends AsyncDisposable {
  venue: Venue;
  agent: Registration['response'];
  /** Resolves when the host has gone or has forgotten the agent, or `signal` fires. */
  lapses(signal: AbortSignal): Promise<void>;
}

async function join(
  venue: Venue,
  request: Partial<Registration['request']>,
  handler: MessageHandler,
): Promise<Membership> {
  const resources = new AsyncDisposableStack();
  resources.defer(async () => venue[Symbol.asyncDispose]?.());
  try {
    // Beside the host's own socket, in a folder that no other user can enter and that the host clears away.
    const path = socketPath(socketAddress(dirname(socketPath(venue.address))));
    resources.use(await serveCallbacks(path, handler));
    const core = resources.adopt(connectGrpc('BinduService', venue.address), (client) => client.close());
    const metadata = venue.token === undefined ? undefined : { authorization: `Bearer ${venue.token}` };
    const agent = await core.RegisterAgent(
      { ...request, grpcCallbackAddress: CHANNEL_SCHEME + path },
      { metadata },
    );
    if (!agent.success) throw new SkepError('registration-refused', agent.error);
    const { agentId } = agent;
    resources.defer(async () => {
      // A host that has gone needs no farewell.
      await core
        .UnregisterAgent({ agentId }, { metadata, signal: AbortSignal.timeout(FAREWELL_MS) })
        .catch(messageOf);
    });
    const heartbeats = async (signal: AbortSignal): Promise<void> => {
      do await sleep(HEARTBEAT_MS, undefined, { signal });
      while ((await core.Heartbeat({ agentId, timestamp: Date.now() }, { metadata, signal })).acknowledged);
    };
    return {
      venue,
      agent,
      lapses: (signal) => heartbeats(signal).catch(() => undefined),
      [Symbol.asyncDispose]: () => resources.disposeAsync(),
    };
  } catch (error) {
    await resources.disposeAsync();
    throw error;
  }
}

/** Registers, and registers again whenever the host comes back, until it is stopped. */
export async function serveHandler(
  { name, log = console.log }: BinduConfig,
  request: Partial<Registration['request']>,
  handler: MessageHandler,
): Promise<RunningAgent> {
  const stopping = new AbortController();
  const { signal } = stopping;

  async function enter(mayHost: boolean): Promise<Membership> {
    const joined = await join(await findVenue(mayHost, signal), request, handler);
    for (const line of [
      `${name} is at ${joined.agent.agentUrl} as ${joined.agent.did}`,
      ...joined.venue.notes,
    ])
      log(line);
    return joined;
  }

  /** Hosting itself in place of a Skep that is only restarting would lock that Skep out of its data folder. */
  async function reenter({ embedded }: Venue): Promise<Membership | undefined> {
    let reported: string | undefined;
    for (let waitMs = 100; !signal.aborted; waitMs = Math.min(waitMs * 1.5, LONGEST_RETRY_MS)) {
      try {
        return await enter(embedded);
      } catch (error) {
        if (messageOf(error) !== reported)
          log(`${name} is offline, and keeps trying to join: ${messageOf(error)}`);
        reported = messageOf(error);
      }
      await sleep(waitMs, undefined, { signal }).catch(() => undefined);
    }
    return undefined;
  }

  let latest = await enter(true);
  const ended = (async () => {
    for (let next: Membership | undefined = latest; next; next = await reenter(next.venue)) {
      latest = next;
      await next.lapses(signal);
      await next[Symbol.asyncDispose]();
    }
  })();
  return {
    get agentId() {
      return latest.agent.agentId;
    },
    get did() {
      return latest.agent.did;
    },
    get agentUrl() {
      return latest.agent.agentUrl;
    },
    stop() {
      stopping.abort();
      return ended;
    },
  };
}
