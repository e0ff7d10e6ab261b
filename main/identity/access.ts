import { setMaxListeners } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import type { Pool } from 'pg';
import { codeOf } from '../base/errors.ts';
import { AccessStore } from '../storage/access-store.ts';
import type { Database } from '../storage/database.ts';
import { type Setting, setting } from '../storage/settings-store.ts';
import { type Client, type Grant, type Scope, mayCall, mustSign } from './caller.ts';
import { Callers } from './callers.ts';
import { type HydraSettings, hydraSettingsSchema, probeHydra } from './hydra.ts';
import type { Identities } from './identities.ts';
import type { Identity } from './identity.ts';
import { Issuer } from './issuer.ts';
import { RateLimits } from './rate-limits.ts';
import { REFUSALS, type Refusal } from './refusals.ts';
import { digest } from './secrets.ts';
import { type RequestSignature, SIGNATURE_WINDOW_SECONDS, signatureFault } from './signing.ts';

export interface AccessRequest {
  agentId: string;
  headers: IncomingHttpHeaders;
  /** The exact body, empty for GET. */
  body: string;
  scope?: Scope;
  /** For a request that changes state and has no message id: its method and path. Its signature then works once. */
  once?: string;
}

interface Caller {
  id: string;
  name: string;
  /** Fires when the caller is removed or its rights change. Its open streams must end. */
  revoked: AbortSignal;
}

export type Admission = { caller: Caller } | { refusal: Refusal };

/** RFC 7662's reply, as Hydra words it. */
export type Introspection =
  { active: false } | { active: true; sub: string; client_id: string; scope: string; exp: number };

/** What hosts that share a database must have in common beyond its tables. */
export interface SharedAccess {
  ownerSecret: string;
  pool: Pool;
}

/** Decides who may call an agent. */
export class Access {
  readonly callers: Callers;
  readonly issuer: Issuer;
  readonly #store: AccessStore;
  readonly #identities: Identities;
  readonly #hydra: Setting<HydraSettings | null>;
  readonly #rates: RateLimits;
  readonly #revocations = new Map<string, AbortController>();
  #changes = 0;

  constructor(database: Database, identities: Identities, shared?: SharedAccess) {
    this.#rates = new RateLimits(shared?.pool);
    this.#store = new AccessStore(database);
    this.#identities = identities;
    this.#hydra = setting(database, 'hydra', hydraSettingsSchema.nullable().default(null));
    this.issuer = new Issuer(this.#store, identities, this.#hydra, shared?.ownerSecret);
    this.callers = new Callers(this.#store, identities, (callerId) => this.reconsider(callerId));
  }

  async authenticate(request: AccessRequest): Promise<Admission> {
    const changesBefore = this.#changes;
    const grant = await this.#checkToken(request.headers);
    if ('gate' in grant) return { refusal: grant };
    // A revocation that came during the lookup had no signal to fire yet.
    if (changesBefore !== this.#changes) return this.authenticate(request);

    const { client } = grant;
    const revoked = this.#revocationOf(client.id);
    const refusal =
      (await checkSignature(client, request)) ??
      checkRights(grant, request) ??
      (await this.#rates.spend(client)) ??
      (await this.#checkReplay(client, request));
    if (refusal) return { refusal };
    return revoked.aborted
      ? this.authenticate({ ...request, once: undefined })
      : { caller: { id: client.id, name: client.name, revoked } };
  }

  /** The first gate alone, for before a large body is read. It spends none of the caller's rate limit. */
  async tokenRefusal(headers: IncomingHttpHeaders): Promise<Refusal | undefined> {
    const grant = await this.#checkToken(headers);
    return 'gate' in grant ? grant : undefined;
  }

  /** For this host's own agents only. Another host issues its own secret for the owner's DID. */
  async ownerCredentials(): Promise<{ identity: Identity; clientId: string; clientSecret: string }> {
    const identity = await this.#identities.owner();
    return { identity, clientId: identity.did, clientSecret: this.issuer.ownerSecret };
  }

  /** A token counts as active only for the agents that its caller may reach. */
  async introspect(token: string, agentId: string): Promise<Introspection> {
    const grant = await this.issuer.grant(token);
    if (!grant || grant.expiresAt <= Date.now() || !mayCall(grant.client, agentId)) return { active: false };
    const { id } = grant.client;
    const exp = Math.floor(grant.expiresAt / 1000);
    return { active: true, sub: id, client_id: id, scope: grant.scopes.join(' '), exp };
  }

  hydra(): Promise<HydraSettings | null> {
    return this.#hydra.get();
  }

  /** Accepts an external Hydra's tokens beside this host's own, or with null stops doing so. */
  async setHydra(settings: HydraSettings | null): Promise<void> {
    if (settings) await probeHydra(settings);
    await this.#hydra.set(settings);
    await this.dropStrangers();
  }

  /** Ends the open streams of every client that is not, or is no longer, on this host's own list. */
  async dropStrangers(): Promise<void> {
    this.#changes += 1;
    for (const id of [...this.#revocations.keys()]) {
      if (!(await this.issuer.client(id))) this.reconsider(id);
    }
  }

  /** Ends a client's open streams and drops what is cached about it. Call it when its key or rights have changed. */
  reconsider(clientId: string): void {
    this.#changes += 1;
    this.issuer.forgetGrants();
    this.#revocations.get(clientId)?.abort();
    this.#revocations.delete(clientId);
  }

  async #checkToken({ authorization = '' }: IncomingHttpHeaders): Promise<Grant | Refusal> {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!token) return REFUSALS.noToken();
    try {
      const grant = await this.issuer.grant(token);
      if (!grant) return REFUSALS.inactiveToken();
      return grant.expiresAt > Date.now() ? grant : REFUSALS.expiredToken();
    } catch (error) {
      if (codeOf(error) === 'hydra-unreachable') return REFUSALS.issuerDown();
      throw error;
    }
  }

  async #checkReplay(
    client: Client,
    { agentId, headers, once }: AccessRequest,
  ): Promise<Refusal | undefined> {
    const signed = once !== undefined && mustSign(client) && signatureIn(headers);
    if (!signed) return undefined;
    const expiresAt = (Number(signed.timestamp) + SIGNATURE_WINDOW_SECONDS + 1) * 1000;
    const first = await this.#store.claimRequest(digest(`${agentId} ${once} ${signed.signature}`), expiresAt);
    return first ? undefined : REFUSALS.replayed();
  }

  #revocationOf(clientId: string): AbortSignal {
    let controller = this.#revocations.get(clientId);
    if (!controller) {
      this.#revocations.set(clientId, (controller = new AbortController()));
      setMaxListeners(0, controller.signal);
    }
    return controller.signal;
  }
}

function signatureIn(headers: IncomingHttpHeaders): RequestSignature | undefined {
  const { 'x-did': did, 'x-did-timestamp': timestamp, 'x-did-signature': signature } = headers;
  return typeof did === 'string' && typeof timestamp === 'string' && typeof signature === 'string'
    ? { did, timestamp, signature }
    : undefined;
}

async function checkSignature(
  client: Client,
  { headers, body }: AccessRequest,
): Promise<Refusal | undefined> {
  if (!mustSign(client)) return undefined;
  const signed = signatureIn(headers);
  if (!signed) return REFUSALS.unsigned();
  if (signed.did !== client.id) return REFUSALS.otherDid();
  if (!client.publicKey) return REFUSALS.noKey();
  const fault = await signatureFault(signed, body, client.publicKey);
  return fault ? REFUSALS.badSignature(fault, signed.did, signed.timestamp) : undefined;
}

function checkRights({ client, scopes }: Grant, { agentId, scope }: AccessRequest): Refusal | undefined {
  if (!mayCall(client, agentId)) return REFUSALS.otherAgent();
  return scope && !scopes.includes(scope) ? REFUSALS.lacksScope(scope) : undefined;
}
