import { randomBytes } from 'node:crypto';
import { base58 } from '@scure/base';
import type { AgentClient } from '../main/a2a/client/agent-client.ts';
import type { Credentials } from '../main/a2a/client/line.ts';
import { resultParts } from '../main/a2a/result-parts.ts';
import type { WireTask } from '../main/a2a/wire.ts';
import { SkepError } from '../main/base/errors.ts';
import { SEED_BYTES, decodeBase58, identityFromSeed } from '../main/identity/keys.ts';
import { textOf } from '../main/tasks/task.ts';

/** An Ed25519 key pair, in base58. */
export interface CallerKey {
  /** For the agent's owner: `skep callers add NAME --public-key …`. */
  publicKey: string;
  privateKey: string;
}

/** What `skep callers add` printed, and the caller's own key. */
export interface AdmittedCaller {
  did: string;
  clientSecret: string;
  /** Needed where the agent's card names no issuer. */
  tokenUrl?: string;
  privateKey: string;
}

export interface ConnectOptions {
  /** Who calls. For `owner`, the running Skep signs each request. Without it, requests go unsigned. */
  as?: 'owner' | AdmittedCaller | { token: string };
  /** The agent's public key, if it is known. An agent with another is refused. */
  pinnedKey?: string;
}

export function createCallerKey(): CallerKey {
  const seed = randomBytes(SEED_BYTES);
  return { publicKey: identityFromSeed('', seed).publicKey, privateKey: base58.encode(seed) };
}

function credentialsOf(caller: AdmittedCaller | { token: string }): Credentials {
  if ('token' in caller) return caller;
  const { did, privateKey, clientSecret, tokenUrl } = caller;
  const seed = decodeBase58(privateKey ?? '', SEED_BYTES);
  if (!seed)
    throw new SkepError(
      'bad-key',
      'The private key is not 32 bytes in base58. Use one from createCallerKey().',
    );
  return { identity: identityFromSeed(did, seed), clientSecret, tokenUrl };
}

/** The owner's key never leaves the host, so each request goes there first to be signed. */
async function ownerLine(
  target: string,
): Promise<{ address: string; publicKey?: string; fetch: typeof fetch }> {
  const { runningHost } = await import('../main/cli/running-host.ts');
  const { remote } = (await runningHost()).api;
  const { endpoint, publicKey } = await remote.profile.query({ target });
  return {
    address: /^https?:/i.test(target) ? target : endpoint,
    publicKey,
    async fetch(input, init) {
      if (input !== endpoint || typeof init?.body !== 'string') return fetch(input, init);
      const { headers } = await remote.prepare.mutate({ target, body: init.body });
      return fetch(input, {
        ...init,
        headers: { ...Object.fromEntries(new Headers(init.headers)), ...headers },
      });
    },
  };
}

/** A client for the A2A agent at `target`, in whichever dialect it speaks. The owner may give an agent's name. */
export async function connectAgent(
  target: string,
  { as, pinnedKey }: ConnectOptions = {},
): Promise<AgentClient> {
  const { connectAgent: connect } = await import('../main/a2a/client/agent-client.ts');
  if (as !== 'owner') return connect(target, { pinnedKey, credentials: as && credentialsOf(as) });
  const { address, publicKey, fetch } = await ownerLine(target);
  return connect(address, { pinnedKey: pinnedKey ?? publicKey, fetch });
}

/** The text of a task's result, or else of the question or the reason that it ended with. */
export function resultText(task: WireTask): string {
  return textOf(resultParts(task));
}
