import { z } from 'zod';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import type { Endpoint } from './endpoint.ts';
import type { ModelErrorCode } from './model.ts';

const REASON_CHARS = 400;
/** Masking a value such as `1` or `true` would only garble the reason. */
const SHORTEST_SECRET = 6;
const DROPPED_CONNECTION = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET'];
const OVER_CONTEXT = /context[ _](length|size|window)/i;

export const CONTEXT_REMEDY = 'Send less text, use a larger context, or correct its size in Settings.';

const REMEDIES: Record<number, string> = {
  401: 'Check the API key.',
  402: 'Add credit to the account.',
  403: 'Check what the API key may use.',
  404: 'Check the address and the name of the model.',
  429: 'Wait a little, or check the limits of the account.',
};

export class ModelError extends SkepError<ModelErrorCode> {
  /** The HTTP status, where the provider gave one. */
  status?: number;
  /** Whether the same request may well succeed later. */
  transient = false;
  retryAfterMs?: number;
}

const httpErrorSchema = z.object({ status: z.number(), headers: z.instanceof(Headers).optional() });
/** OpenRouter says only "Provider returned error", and puts the real reason here. */
const upstreamSchema = z.object({ error: z.object({ metadata: z.object({ raw: z.string() }) }) });

/** Words whatever a request to `endpoint` threw, with the provider's own reason and without the key. */
export function explainFailure(error: unknown, endpoint: Endpoint): ModelError {
  if (error instanceof ModelError) return error;
  const { host } = new URL(endpoint.url);
  const http = httpErrorSchema.safeParse(error).data;
  const root = rootCause(error);
  const upstream = upstreamSchema.safeParse(error).data?.error.metadata.raw;
  const reason = reasonOf([messageOf(root) || codeOf(root), upstream].filter(Boolean).join(': '), [
    endpoint.key ?? '',
  ]);

  if (OVER_CONTEXT.test(reason)) {
    return new ModelError('model-context', `${host} answered: ${reason}. ${CONTEXT_REMEDY}`);
  }
  if (http) {
    const busy = [408, 429].includes(http.status) || http.status >= 500;
    const remedy = REMEDIES[http.status] ?? 'Try again, or choose another model.';
    const failure = new ModelError('model-refused', `${host} answered: ${reason}. ${remedy}`);
    failure.status = http.status;
    failure.transient = busy && codeOf(error) !== 'insufficient_quota';
    failure.retryAfterMs = parseRetryAfter(http.headers?.get('retry-after'));
    return failure;
  }
  if (root !== error) {
    const remedy = 'Check the address, and that the server is running.';
    const failure = new ModelError('model-unreachable', `Cannot reach ${host}: ${reason}. ${remedy}`);
    failure.transient = DROPPED_CONNECTION.includes(codeOf(root) ?? '');
    return failure;
  }
  return new ModelError('model-failed', `${host} failed: ${reason}. Try again, or choose another model.`);
}

export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

/** Another program's words as one short clause, without the secrets that it was given. */
export function reasonOf(text: string, secrets: string[]): string {
  return secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((rest, secret) => rest.replaceAll(secret, '[key]'), text)
    .replace(/Troubleshooting URL: \S+/, '')
    .replace(/\s+/g, ' ')
    .slice(0, REASON_CHARS)
    .replace(/[. ]+$/, '');
}

function parseRetryAfter(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const waitMs = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}
