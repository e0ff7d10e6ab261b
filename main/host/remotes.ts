// How the owner calls an agent, whether it runs here or elsewhere.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { connectAgent, type AgentClient, type ClientOptions } from '../a2a/client/agent-client.ts';
import type { Credentials } from '../a2a/client/line.ts';
import { baseOf, type AgentProfile } from '../a2a/client/profile.ts';
import { TokenCache } from '../a2a/client/tokens.ts';
import { SkepError } from '../base/errors.ts';
import { TOKEN_PATH } from '../identity/token-endpoint.ts';
import { RemoteStore, type RemoteRecord } from '../storage/remote-store.ts';
import type { Host } from './host.ts';
import type { HostedAgent } from './hosted-agent.ts';

const secretSchema = z
  .string()
  .trim()
  .regex(/^[!-~]+$/, 'A secret or token is printable ASCII with no spaces.');

/** What a remote agent's owner has issued: a secret for this host's owner DID, or a plain token. */
export const grantSchema = z.union([
  z.object({ clientSecret: secretSchema, tokenUrl: z.url({ protocol: /^https?$/ }).optional() }),
  z.object({ token: secretSchema }),
]);
type Grant = z.infer<typeof grantSchema>;

/** The `publicKey` in it is the pinned one. */
type StoredProfile = AgentProfile & { credentials?: 'secret' | 'token' };
export type Remote = StoredProfile & { id: string; url: string };

const tokens = new TokenCache();
const storeOf = (host: Host): RemoteStore<StoredProfile> => new RemoteStore(host.database);
const secretName = (id: string): string => `remote:${id}`;
const flatten = ({ id, url, profile }: RemoteRecord<StoredProfile>): Remote => ({ ...profile, id, url });

export async function listRemotes(host: Host): Promise<Remote[]> {
  return (await storeOf(host).all()).map(flatten);
}

async function findRemote(host: Host, target: string): Promise<Remote | undefined> {
  const url = /^https?:/i.test(target) && baseOf(target).href;
  const remotes = await listRemotes(host);
  const named = remotes.filter((remote) => remote.name === target);
  // Agents name themselves, so a name that two of them claim finds neither.
  return (
    remotes.find((remote) => remote.id === target || remote.url === url) ??
    (named.length === 1 ? named[0] : undefined)
  );
}

/** Reads the card and pins the key. Adding a known address again refreshes the card, under the same key. */
export async function addRemote(host: Host, address: string, grant?: Grant): Promise<Remote> {
  const url = baseOf(address).href;
  const known = await findRemote(host, url);
  const { profile: read } = await connectAgent(url, { pinnedKey: known?.publicKey });
  const profile: StoredProfile = { ...read, credentials: known?.credentials };
  const id = await storeOf(host).put({ id: randomUUID(), url, profile });
  if (grant) {
    // The issuer is fixed now, so that a later card cannot send the secret elsewhere.
    const kept = 'token' in grant ? grant : { ...grant, tokenUrl: grant.tokenUrl ?? read.tokenUrl };
    await host.vault.set(secretName(id), JSON.stringify(kept));
    profile.credentials = 'token' in grant ? 'token' : 'secret';
    await storeOf(host).put({ id, url, profile });
  }
  return flatten({ id, url, profile });
}

export async function removeRemote(host: Host, target: string): Promise<void> {
  const remote = await findRemote(host, target);
  if (!remote)
    throw new SkepError('no-agent', `${target} is not a remote agent. "skep remotes list" shows them all.`);
  if (remote.credentials) await host.vault.delete(secretName(remote.id));
  await storeOf(host).remove(remote.id);
}

async function credentialsFor(host: Host, { id, credentials }: Remote): Promise<Credentials | undefined> {
  const stored = credentials && (await host.vault.get(secretName(id)));
  if (!stored) return undefined;
  const grant = grantSchema.parse(JSON.parse(stored));
  host.redactor.learn('token' in grant ? grant.token : grant.clientSecret);
  return 'token' in grant ? grant : { ...grant, identity: await host.identities.owner() };
}

/** Goes straight to the agent's own port, whatever public address its card or certificate names. */
export async function directFetch(
  { settings: { publicUrl, tls } }: HostedAgent,
  url: string,
): Promise<typeof fetch> {
  const undici = tls && (await import('undici'));
  const dispatcher: unknown = undici && new undici.Agent({ connect: { rejectUnauthorized: false } });
  const front = publicUrl && baseOf(publicUrl).href;
  return (input, init) => {
    const address = input instanceof Request ? input.url : String(input);
    const direct = front && address.startsWith(front) ? new URL(address.slice(front.length), url) : address;
    return fetch(direct, { ...init, dispatcher } as RequestInit);
  };
}

export interface ConnectOptions {
  /** Calls as a stranger would. */
  unsigned?: boolean;
  /** Wraps the `fetch` that sends each signed request. */
  through?: (send: typeof fetch) => typeof fetch;
}

async function connectLocal(
  host: Host,
  agent: HostedAgent,
  { through, unsigned }: ConnectOptions,
): Promise<AgentClient> {
  const { url, record, settings } = agent;
  if (!url) throw new SkepError('agent-stopped', `${record.name} is not running. Start it first.`);
  const { identity, clientSecret } = await host.access.ownerCredentials();
  const send = await directFetch(agent, url);
  const options: ClientOptions = {
    credentials:
      unsigned || settings.auth === 'open'
        ? undefined
        : { identity, clientSecret, tokenUrl: host.url + TOKEN_PATH },
    pinnedKey: agent.identity.publicKey,
    fetch: through?.(send) ?? send,
    tokens,
  };
  return connectAgent(url, options);
}

/** By id or name, or by the address of its port. */
export function findLocal(host: Host, target: string): HostedAgent | undefined {
  const origin = URL.parse(target)?.origin.replace('//localhost', '//127.0.0.1');
  return (
    host.agents.all().find(({ url }) => url && new URL(url).origin === origin) ?? host.agents.find(target)
  );
}

/**
 * A client that calls as the owner. `target` is a local agent's id or name, a remote agent's id or name,
 * or any agent's address, which at first contact becomes a remote agent. Anything else is `no-agent`.
 */
export async function connectTo(
  host: Host,
  target: string,
  options: ConnectOptions = {},
): Promise<AgentClient> {
  const local = findLocal(host, target);
  if (local) return connectLocal(host, local, options);
  let remote = await findRemote(host, target);
  if (!remote) {
    if (!/^https?:/i.test(target)) return connectLocal(host, host.agents.get(target), options);
    remote = await addRemote(host, target);
    host.changes.notify('remote');
  }
  const credentials = options.unsigned ? undefined : await credentialsFor(host, remote);
  return connectAgent(remote.url, {
    credentials,
    pinnedKey: remote.publicKey,
    fetch: options.through?.(fetch),
    tokens,
  });
}

/** A plain token is a secret in itself, unlike one that is useless without the owner's key. */
export function withoutPlainToken(headers: Record<string, string>): Record<string, string> {
  return headers.authorization && !headers['x-did']
    ? { ...headers, authorization: 'Bearer $TOKEN' }
    : headers;
}
