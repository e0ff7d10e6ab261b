import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import type { Metadata } from '../../tasks/task.ts';
import { CONTRACT, incompatibility, isCompatible } from '../contract.ts';
import { BeeError, ConnectionError, ErrorCodes, HandshakeError, UnauthorizedError } from '../errors.ts';
import { post } from '../http.ts';
import { hmac } from '../signing.ts';
import type { BeeSpec } from '../spec.ts';
import { wireErrorSchema } from '../wire.ts';

const PATIENCE_MS = 10_000;

const challengeSchema = z.object({ nonce: z.string().min(1) });
const welcomeSchema = z.object({
  agent_id: z.string().min(1),
  session_token: z.string().min(1),
  features: z.array(z.string()).catch([]),
});

export interface Session {
  agentId: string;
  sessionToken: string;
  /** Only Skep's queen listens to progress. */
  hearsProgress: boolean;
}

export async function tellQueen(
  queenUrl: string,
  verb: string,
  message: Metadata,
  signal: AbortSignal,
): Promise<Metadata> {
  const { status, body } = await post(queenUrl, `/colony/${verb}`, message, {
    signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
  });
  if (status !== 200 || !body) {
    const reason = wireErrorSchema.safeParse(body?.error).data?.message ?? 'Check that this is its join URL.';
    const text = `The queen answered ${verb} with HTTP ${status}: ${reason.slice(0, 500)}`;
    throw status === 401 ? new UnauthorizedError(text) : new ConnectionError(text);
  }
  if (!isCompatible(body.contract_version))
    throw new BeeError(incompatibility(body.contract_version), ErrorCodes.ERR_VALIDATION);
  return body;
}

/** Join, challenge, verify, welcome. The token itself never travels. */
export async function handshake(
  queenUrl: string,
  token: string,
  spec: BeeSpec,
  signal: AbortSignal,
): Promise<Session> {
  try {
    const timestamp = new Date().toISOString();
    const join = { spec, timestamp, signature: hmac(token, timestamp), contract: CONTRACT };
    const { nonce } = challengeSchema.parse(await tellQueen(queenUrl, 'join', join, signal));
    const verify = { nonce, signed_nonce: hmac(token, nonce) };
    const welcome = welcomeSchema.parse(await tellQueen(queenUrl, 'verify', verify, signal));
    const hearsProgress = welcome.features.includes('progress');
    return { agentId: welcome.agent_id, sessionToken: welcome.session_token, hearsProgress };
  } catch (error) {
    throw new HandshakeError(
      error instanceof z.ZodError
        ? `${queenUrl} does not answer as a queen. Check the URL.`
        : messageOf(error),
    );
  }
}
