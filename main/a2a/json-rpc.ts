import { SkepError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { isStream, type Call, type Method, type Methods } from './call.ts';
import { BINDU_METHODS, speaksBindu } from './dialects/bindu.ts';
import { toCamelCase } from './dialects/spelling.ts';
import { V03_METHODS } from './dialects/v03.ts';
import { V1_METHODS } from './dialects/v1.ts';
import { requestedVersion } from './dialects/version.ts';
import { rpcErrorBody, toWireError } from './errors.ts';
import type { Needs } from './gate.ts';
import { Refusal, withLastWords, type Reply } from './http.ts';
import { parseJson } from './json.ts';
import type { RouteRequest } from './served-agent.ts';
import { isRecord } from './wire.ts';

/** Errors travel in a 200, but for this one, which proxies and retry logic need to see. */
const UNAVAILABLE = 503;

/** Where 0.3 and Bindu share a name, both need the same scope, and 0.3's is the one found here. */
const METHODS = new Map(
  Object.entries<Method>({ ...BINDU_METHODS, ...V03_METHODS, ...(V1_METHODS as Methods) }),
);

/** A 0.3 client that asked for a stream reads even an immediate error from one. */
const V03_STREAMS = ['message/stream', 'tasks/resubscribe'];

type Envelope = { id: unknown } & ({ name: string; method: Method; params: unknown } | { fault: unknown });

function invalid(fault: string): SkepError {
  return new SkepError('invalid-request', `Not a JSON-RPC 2.0 request: ${fault}.`);
}

function readEnvelope(body: Buffer): Envelope {
  let id: unknown = null;
  try {
    const envelope = parseJson(body);
    if (!isRecord(envelope)) throw invalid('send one object, as batches are not served');
    const { jsonrpc, method: name, id: givenId = null, params } = envelope;
    if (givenId !== null && typeof givenId !== 'string' && typeof givenId !== 'number') {
      throw invalid('"id" must be a string or a number');
    }
    id = givenId;
    if (jsonrpc !== '2.0') throw invalid('"jsonrpc" must be "2.0"');
    if (typeof name !== 'string') throw invalid('"method" must be a string');
    const method = METHODS.get(name);
    if (method) return { id, name, method, params };
    throw new SkepError(
      'method-not-found',
      `There is no method "${name.slice(0, 100)}". Try message/send or SendMessage.`,
    );
  } catch (fault) {
    return { id, fault };
  }
}

/** Answers one JSON-RPC request in the dialect that it came in. Even a faulty one must pass `admit` first. */
export async function answerRpc(
  { request, body }: RouteRequest,
  admit: (needs: Needs) => Promise<Call>,
  log: Log,
): Promise<Reply> {
  const envelope = readEnvelope(body);
  const { id } = envelope;
  const isV1 = 'name' in envelope && envelope.name in V1_METHODS;
  try {
    const call = await admit('method' in envelope ? envelope.method : {});
    if ('fault' in envelope) throw envelope.fault;
    const params = toCamelCase(envelope.params ?? {});
    const mayBeBindu = requestedVersion(request) === undefined && !isV1 && isRecord(params);
    const bindu =
      mayBeBindu && (await speaksBindu(call, envelope.name, params))
        ? BINDU_METHODS[envelope.name]
        : undefined;

    const result = await (bindu ?? envelope.method).run(call, params);
    if (!isStream(result)) return { body: { jsonrpc: '2.0', id, result } };
    const frame = (event: unknown): unknown => (bindu ? event : { jsonrpc: '2.0', id, result: event });
    return {
      events: withLastWords(result, frame, (error) => rpcErrorBody(toWireError(error, log), id, isV1)),
    };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const wireError = toWireError(error, log);
    const answer = rpcErrorBody(wireError, id, isV1);
    if (wireError.status === UNAVAILABLE) return { status: UNAVAILABLE, body: answer };
    const wantsStream =
      'name' in envelope &&
      V03_STREAMS.includes(envelope.name) &&
      request.headers.accept === 'text/event-stream';
    return wantsStream ? { events: [answer] } : { body: answer };
  }
}
