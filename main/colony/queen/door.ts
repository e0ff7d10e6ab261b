import { randomBytes, randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { Refusal, readBody, type Reply } from '../../a2a/http.ts';
import { isLoopback } from '../../a2a/outbound.ts';
import { messageOf } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import type { Metadata } from '../../tasks/task.ts';
import { CONTRACT, incompatibility, isCompatible } from '../contract.ts';
import { messageIn, originOf, serveJson, type JsonServer } from '../http.ts';
import { ExpiringMap, hmac, sameSecret } from '../signing.ts';
import { checkSpec } from '../spec-sources.ts';
import { beeSpecSchema, capabilitiesSchema, type BeeSpec } from '../spec.ts';
import { timeoutSchema } from '../wire.ts';
import type { Member } from './member.ts';
import type { Roster } from './roster.ts';

const BODY_BYTES = 2 ** 20;
const JOIN_WINDOW_MS = 300_000;
const CHALLENGE_MS = 30_000;
/** A join signs only its time, so bees that start in the same millisecond send the same signature. */
const TWINS = { withinMs: 5000, most: 32 };
const PROGRESS_CHARS = 500;
const CODES: Record<number, string> = { 401: 'ERR_UNAUTHORIZED', 404: 'ERR_NOT_FOUND', 500: 'ERR_INTERNAL' };

const joinSchema = z.object({
  spec: z.looseObject({}),
  timestamp: z.string(),
  signature: z.string(),
  contract: z.object({ version: z.unknown() }).optional(),
});
const verifySchema = z.object({ nonce: z.string(), signed_nonce: z.string() });
const sessionSchema = z.object({ session_token: z.string() });
const heartbeatSchema = z.object({ status: z.enum(['idle', 'busy', 'error', 'offline']).default('idle') });
const progressSchema = z.object({ task_id: z.string(), text: z.string() });
const { description, tags } = beeSpecSchema.shape.identity.shape;
/** Who a bee is and where it listens are settled by the handshake alone. */
const patchSchema = z.strictObject({
  capabilities: capabilitiesSchema.optional(),
  description: description.unwrap().optional(),
  tags: tags.unwrap().optional(),
  constraints: z
    .object({ max_concurrent: z.int().positive().optional(), timeout_default: timeoutSchema.optional() })
    .optional(),
});

function fault(status: number, message: string): Metadata {
  const code = CODES[status] ?? 'ERR_VALIDATION';
  return { error: { code, message, requestId: randomUUID(), retryable: status >= 500 } };
}

function refusal(status: number, message: string): Refusal {
  return new Refusal({ status, body: fault(status, message) });
}

function checkVersion(version: unknown): void {
  if (!isCompatible(version)) throw refusal(400, incompatibility(version));
}

/**
 * The port that the bee advertises, at the address that it called from. A stock bee says 127.0.0.1 wherever it
 * runs, and no bee gets to point the queen at a third machine.
 */
export function endpointOf({ runtime }: Pick<BeeSpec, 'runtime'>, source: string): string {
  const advertised = URL.parse(runtime.endpoint ?? '');
  if (advertised?.protocol !== 'http:')
    throw refusal(400, 'spec.runtime.endpoint is not an http URL. Name the port that the bee listens on.');
  const isOwnLoopback = isLoopback(source) && isLoopback(advertised.hostname);
  return isOwnLoopback
    ? advertised.origin
    : originOf(ipaddr.process(source).toString(), Number(advertised.port || 80));
}

/** The queen's port. It takes handshakes and heartbeats, and tells nobody anything about the colony. */
export class Door {
  readonly #token: string;
  readonly #roster: Roster;
  readonly #log: Log;
  readonly #spent = new ExpiringMap<{ at: number; endpoints: Set<string> }>();
  readonly #challenges = new ExpiringMap<{ spec: BeeSpec; endpoint: string }>();

  constructor(token: string, roster: Roster, log: Log) {
    this.#token = token;
    this.#roster = roster;
    this.#log = log;
  }

  open(host: string, port: number): Promise<JsonServer> {
    return serveJson(host, port, {
      fault,
      handle: (request, _response, path) => this.#handle(request, path),
    });
  }

  async #handle(request: IncomingMessage, path: string): Promise<Reply> {
    if (request.method === 'GET' && path === '/health') return { body: { status: 'ok' } };
    const verb = /^\/colony\/(join|verify|heartbeat|update|progress|leave)$/.exec(path)?.[1];
    if (!verb || request.method !== 'POST')
      throw refusal(404, 'This port only admits bees. Send tasks to the colony agent.');
    const source = request.socket.remoteAddress ?? '';
    const message = messageIn(await readBody(request, BODY_BYTES));
    checkVersion(message.contract_version);
    const body =
      verb === 'join'
        ? this.#join(message, source)
        : await (verb === 'verify' ? this.#verify(message) : this.#serveMember(verb, message));
    return { body: { ...body, contract_version: CONTRACT.version } };
  }

  #join(message: Metadata, source: string): Metadata {
    const { timestamp, signature, contract, ...join } = joinSchema.parse(message);
    const signedAt = Date.parse(timestamp);
    if (!sameSecret(signature, hmac(this.#token, timestamp)))
      throw refusal(401, "The signature is wrong. Check the colony's token.");
    if (!(Math.abs(Date.now() - signedAt) <= JOIN_WINDOW_MS))
      throw refusal(401, "The timestamp is more than five minutes from the queen's clock. Set the clock.");
    checkVersion(contract?.version);
    const spec = this.#specIn(join.spec, source);
    const endpoint = endpointOf(spec, source);

    const spent = this.#spent.get(signature) ?? { at: Date.now(), endpoints: new Set<string>() };
    if (
      spent.endpoints.has(endpoint) ||
      spent.endpoints.size >= TWINS.most ||
      Date.now() - spent.at > TWINS.withinMs
    )
      throw refusal(401, 'This join has already been used. Sign a new one.');
    spent.endpoints.add(endpoint);
    this.#spent.set(signature, spent, signedAt + JOIN_WINDOW_MS);

    const nonce = randomBytes(16).toString('hex');
    const expiresAt = Date.now() + CHALLENGE_MS;
    this.#challenges.set(nonce, { spec, endpoint }, expiresAt);
    return { type: 'colony.challenge', nonce, expires_at: new Date(expiresAt).toISOString() };
  }

  #specIn(given: unknown, source: string): BeeSpec {
    try {
      return checkSpec(given);
    } catch (error) {
      this.#log.warn(`Refused a bee from ${source}: ${messageOf(error)}`);
      throw refusal(400, messageOf(error));
    }
  }

  async #verify(message: Metadata): Promise<Metadata> {
    const { nonce, signed_nonce } = verifySchema.parse(message);
    const challenge = this.#challenges.get(nonce);
    if (!challenge || !sameSecret(signed_nonce, hmac(this.#token, nonce)))
      throw refusal(401, 'The challenge has expired, or its answer is wrong. Join again.');
    this.#challenges.delete(nonce);
    const { member, sessionToken } = await this.#roster.admit(challenge.spec, challenge.endpoint);
    return {
      type: 'colony.welcome',
      agent_id: member.record.id,
      session_token: sessionToken,
      queen_id: 'skep',
      colony_version: '1.0',
      joined_at: new Date(member.record.joinedAt).toISOString(),
      features: ['progress'],
    };
  }

  async #serveMember(verb: string, message: Metadata): Promise<Metadata> {
    const member = this.#roster.bySession(sessionSchema.parse(message).session_token);
    if (!member) throw refusal(401, 'The queen does not know this session. Join again.');
    const agent_id = member.record.id;
    switch (verb) {
      case 'heartbeat': {
        const { status } = heartbeatSchema.parse(message);
        this.#roster.hear(
          member,
          status === 'idle' || status === 'busy' ? undefined : `It reports "${status}".`,
        );
        return { type: 'colony.heartbeat_ack', agent_id, received_at: new Date().toISOString() };
      }
      case 'progress': {
        const { task_id, text } = progressSchema.parse(message);
        member.flights.get(task_id)?.onProgress(text.slice(0, PROGRESS_CHARS).toWellFormed());
        return { type: 'colony.progress_ack', agent_id };
      }
      case 'update':
        return {
          type: 'colony.update_ack',
          agent_id,
          updated_fields: await this.#update(member, message.patch),
        };
      default:
        await this.#roster.remove(member);
        this.#log.info(`${member.record.name} left.`);
        return { type: 'colony.goodbye', agent_id };
    }
  }

  async #update(member: Member, given: unknown): Promise<string[]> {
    const patch = patchSchema.parse(given);
    const { constraints: { max_concurrent, timeout_default } = {}, ...plain } = patch;
    await this.#roster.update(member, {
      ...plain,
      ...(max_concurrent && { slots: max_concurrent }),
      ...(timeout_default && { timeoutMs: timeout_default * 1000 }),
    });
    return Object.keys(patch);
  }
}
