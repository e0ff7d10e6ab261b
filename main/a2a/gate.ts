import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Scope } from '../identity/caller.ts';
import { REFUSALS } from '../identity/refusals.ts';
import { Refusal } from './http.ts';
import type { ServedAgent } from './served-agent.ts';

/** In open mode every request is this one caller, whatever credentials it carries. */
export const OPEN_CALLER = 'anonymous';
const SMALL_BODY_BYTES = 64 * 1024;

export interface Needs {
  scope?: Scope;
  once?: boolean;
}

/** Decides who is calling one agent. */
export class Gate {
  readonly #agent: ServedAgent;
  readonly #onLoopback: boolean;

  constructor(agent: ServedAgent, onLoopback: boolean) {
    this.#agent = agent;
    this.#onLoopback = onLoopback;
  }

  /** Settings can change while the port is open, so this is asked at each request. */
  get isOpen(): boolean {
    const { auth, publicUrl } = this.#agent.settings;
    return auth === 'open' && this.#onLoopback && publicUrl === undefined;
  }

  /** Keeps a stranger from making the agent read and parse a large body. */
  async checkTokenEarly({ headers }: IncomingMessage): Promise<void> {
    const isLarge = 'transfer-encoding' in headers || Number(headers['content-length']) > SMALL_BODY_BYTES;
    if (this.isOpen || !isLarge) return;
    const refusal = await this.#agent.access.tokenRefusal(headers);
    if (refusal) throw new Refusal(refusal);
  }

  /**
   * Returns the caller's id. Revoking that caller ends the response, be it a stream or a wait.
   * `target` names what the request acts on, in one spelling, since the address is not signed.
   */
  async admit(
    request: IncomingMessage,
    response: ServerResponse,
    body: Buffer,
    needs: Needs,
    target: string,
  ): Promise<string> {
    if (this.isOpen) return OPEN_CALLER;
    const { id: agentId, access, log } = this.#agent;
    const admission = await access.authenticate({
      agentId,
      headers: request.headers,
      body: body.toString(),
      scope: needs.scope,
      once: needs.once ? target : undefined,
    });
    if ('refusal' in admission) {
      log.warn(`Refused a request at the ${admission.refusal.gate} gate: ${admission.refusal.reason}`);
      throw new Refusal(admission.refusal);
    }
    const { id, revoked } = admission.caller;
    if (revoked.aborted) throw new Refusal(REFUSALS.inactiveToken());
    const end = (): void => void response.destroy();
    revoked.addEventListener('abort', end);
    response.once('close', () => revoked.removeEventListener('abort', end));
    return id;
  }
}
