import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Metadata } from '../../tasks/task.ts';
import { readAtMost } from '../http.ts';
import { parseJson } from '../json.ts';
import { unreachable } from '../outbound.ts';
import { RESULT_SIGNATURE_EXTENSION } from '../result-signature.ts';
import { isRecord } from '../wire.ts';

const CARD_PATHS = ['.well-known/agent-card.json', '.well-known/agent.json'];
const READ_TIMEOUT_MS = 15_000;

/** What an agent's card and DID document say. */
export interface AgentProfile {
  name: string;
  description: string;
  /** Where requests go. */
  endpoint: string;
  dialect: '1.0' | '0.3' | 'bindu';
  binding: 'JSONRPC' | 'HTTP+JSON';
  tenant?: string;
  streaming: boolean;
  asksForCredentials: boolean;
  tokenUrl?: string;
  did?: string;
  /** Base58. */
  publicKey?: string;
  /** Whether its signatures cover every part and the task, and not just the text. */
  signsWholeResults: boolean;
  skills: { id: string; name: string; description: string; examples: string[] }[];
  /** What is wrong with the card, though it can be used. */
  problems: string[];
  card: Metadata;
}

/** Cards in the wild are loose, so a field of the wrong type counts as missing. */
const text = z.string().catch('');
const listOf = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> => z.array(item).catch([]);
const flowsSchema = z.object({ flows: z.object({ clientCredentials: z.object({ tokenUrl: z.url() }) }) });
const tokenUrlSchema = z
  .union([
    flowsSchema,
    z.object({ oauth2SecurityScheme: flowsSchema }).transform((scheme) => scheme.oauth2SecurityScheme),
  ])
  .transform((scheme): string | undefined => scheme.flows.clientCredentials.tokenUrl)
  .catch(undefined);

const cardSchema = z.object({
  name: text,
  description: text,
  version: text,
  url: text,
  kind: text,
  preferredTransport: text,
  supportedInterfaces: listOf(
    z.object({ url: text, protocolBinding: text, protocolVersion: text, tenant: text }),
  ),
  additionalInterfaces: listOf(z.object({ url: text, transport: text })),
  capabilities: z
    .object({ streaming: z.boolean().catch(false), extensions: listOf(z.object({ uri: text })) })
    .catch({ streaming: false, extensions: [] }),
  security: listOf(z.unknown()),
  securityRequirements: listOf(z.unknown()),
  securitySchemes: z.record(z.string(), tokenUrlSchema).catch({}),
  skills: listOf(z.object({ id: text, name: text, description: text, examples: listOf(z.string()) })),
});
type Card = z.infer<typeof cardSchema>;
const didDocumentSchema = z.object({ authentication: z.array(z.object({ publicKeyBase58: z.string() })) });

/** Nothing, where the server has no JSON object at that address. */
async function readObject(url: URL, fetcher: typeof fetch): Promise<Metadata | undefined> {
  try {
    const response = await fetcher(url, {
      headers: { 'a2a-version': '1.0' },
      signal: AbortSignal.timeout(READ_TIMEOUT_MS),
    });
    const bytes = response.body && (await readAtMost(response.body, LIMITS.definitionBytes, 'The card'));
    const value = response.ok && bytes && parseJson(bytes);
    return isRecord(value) ? value : undefined;
  } catch (error) {
    if (error instanceof SkepError && error.code === 'parse-error') return undefined;
    throw error instanceof SkepError ? error : unreachable(url, error);
  }
}

function pickInterface(
  card: Card,
  base: URL,
): Pick<AgentProfile, 'endpoint' | 'dialect' | 'binding' | 'tenant'> {
  // Bindu's card claims 1.0 and names no transport. Its `url` is whatever its owner typed, so it is not used.
  if (card.kind === 'agent' && card.supportedInterfaces.length === 0 && !card.preferredTransport) {
    return { endpoint: base.href, dialect: 'bindu', binding: 'JSONRPC' };
  }
  const legacy = [
    { url: card.url, transport: card.preferredTransport || 'JSONRPC' },
    ...card.additionalInterfaces,
  ];
  const offered = [
    ...card.supportedInterfaces,
    ...legacy.map(({ url, transport }) => ({
      url,
      protocolBinding: transport,
      protocolVersion: '0.3',
      tenant: '',
    })),
  ];
  for (const { url, protocolBinding: binding, protocolVersion, tenant } of offered) {
    const endpoint = url ? URL.parse(url, base.href) : null;
    if (!endpoint?.protocol.startsWith('http') || (binding !== 'JSONRPC' && binding !== 'HTTP+JSON'))
      continue;
    return {
      endpoint: endpoint.href,
      dialect: protocolVersion.startsWith('0') ? '0.3' : '1.0',
      binding,
      tenant,
    };
  }
  throw new SkepError(
    'no-transport',
    `The card at ${base.origin} offers neither JSON-RPC nor HTTP+JSON, which Skep needs.`,
  );
}

function problemsOf(card: Card, base: URL, endpoint: URL): string[] {
  const missing = (['name', 'description', 'version'] as const).filter((field) => !card[field]);
  return [
    ...missing.map((field) => `The card has no ${field}.`),
    ...(card.skills.length === 0 ? ['The card lists no skills.'] : []),
    ...(endpoint.origin === base.origin
      ? []
      : [`The card sends requests to another address, ${endpoint.origin}.`]),
  ];
}

/** The agent's address with a closing slash, from that address or from its card's. */
export function baseOf(address: string): URL {
  const url = URL.parse(address.trim());
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new SkepError(
      'bad-url',
      `"${address}" is not an agent's address. Give one that starts with http:// or https://.`,
    );
  }
  return new URL(url.pathname.replace(/\/(\.well-known\/.*)?$|$/, '/'), url.origin);
}

export async function readProfile(address: string, fetcher: typeof fetch = fetch): Promise<AgentProfile> {
  const base = baseOf(address);
  let raw: Metadata | undefined;
  for (const path of CARD_PATHS) raw ??= await readObject(new URL(path, base), fetcher);
  if (!raw)
    throw new SkepError(
      'no-card',
      `There is no agent card at ${base.href}${CARD_PATHS[0]}. Check the address.`,
    );

  const card = cardSchema.parse(raw);
  const chosen = pickInterface(card, base);
  const uris = card.capabilities.extensions.map(({ uri }) => uri);
  const did = uris.find((uri) => uri.startsWith('did:'));
  const document =
    did && (await readObject(new URL(`did/resolve?did=${encodeURIComponent(did)}`, base), fetcher));
  const publicKey = didDocumentSchema.safeParse(document).data?.authentication[0]?.publicKeyBase58;
  const problems = problemsOf(card, base, new URL(chosen.endpoint));
  if (did && !publicKey)
    problems.push('Its DID does not resolve to a key, so its results cannot be verified.');
  return {
    name: card.name || base.host,
    description: card.description,
    ...chosen,
    streaming: card.capabilities.streaming,
    asksForCredentials: card.security.length + card.securityRequirements.length > 0,
    tokenUrl: Object.values(card.securitySchemes).find(Boolean),
    did,
    publicKey,
    signsWholeResults: uris.includes(RESULT_SIGNATURE_EXTENSION),
    skills: card.skills,
    problems,
    card: raw,
  };
}
