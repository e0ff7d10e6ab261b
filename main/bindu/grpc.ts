import { addAbortListener } from 'node:events';
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { packagePath } from '../base/package-path.ts';
import type { Services } from './contract.ts';

/** An error's text travels in a header, and peers drop a call whose headers pass 8 KiB. */
const MAX_ERROR_CHARS = 600;

const CHANNEL_OPTIONS: grpc.ChannelOptions = {
  'grpc.max_receive_message_length': LIMITS.requestBytes,
  'grpc.enable_http_proxy': 0,
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 500,
};

const definitions = loadSync(packagePath('proto', 'bindu.proto'), { defaults: true, longs: Number });

export interface CallContext {
  /** Fires when the caller cancels, passes its deadline or goes away. */
  signal: AbortSignal;
  metadata: Record<string, string | Buffer>;
}

interface CallOptions {
  signal?: AbortSignal;
  metadata?: Record<string, string>;
  /** Waits for a server that is not listening yet, instead of failing at once. */
  waitForReady?: boolean;
}

type Served<Call> = Call extends { request: infer Request; response: infer Response }
  ? (
      request: Request,
      context: CallContext,
    ) => Call extends { stream: true }
      ? AsyncIterable<Partial<Response>>
      : Partial<Response> | Promise<Partial<Response>>
  : never;

type Called<Call> = Call extends { request: infer Request; response: infer Response }
  ? (
      request: Partial<Request>,
      options?: CallOptions,
    ) => Call extends { stream: true } ? AsyncIterable<Response> : Promise<Response>
  : never;

/** A service as plain functions. What one throws reaches the caller as a gRPC error with its message. */
export type Implementation<Name extends keyof Services> = {
  [Call in keyof Services[Name]]: Served<Services[Name][Call]>;
};

export type GrpcClient<Name extends keyof Services> = {
  [Call in keyof Services[Name]]: Called<Services[Name][Call]>;
} & { close(): void };

export interface GrpcServer {
  /** As it was given, with the chosen port in place of 0. */
  address: string;
  close(): void;
}

type Method = grpc.MethodDefinition<unknown, unknown>;
type Handler = (request: unknown, context: CallContext) => unknown;

/** `address` is `host:port` or `unix:path`. */
export async function serveGrpc<Name extends keyof Services>(
  name: Name,
  implementation: Implementation<Name>,
  address: string,
): Promise<GrpcServer> {
  const server = new grpc.Server(CHANNEL_OPTIONS);
  const handlers = implementation as Record<string, Handler>;
  server.addService(
    serviceOf(name),
    mapMethods(name, (method, call) =>
      (method.responseStream ? streaming : unary)(handlers[call] as Handler),
    ),
  );
  const port = await promisify(server.bindAsync.bind(server))(
    address,
    grpc.ServerCredentials.createInsecure(),
  );
  return { address: address.replace(/:0$/, `:${port}`), close: () => server.forceShutdown() };
}

/** A failed call rejects with grpc-js's `ServiceError`, whose `details` is the peer's own message. */
export function connectGrpc<Name extends keyof Services>(name: Name, address: string): GrpcClient<Name> {
  const client = new grpc.Client(address, grpc.credentials.createInsecure(), CHANNEL_OPTIONS);
  const calls = mapMethods(
    name,
    (method) =>
      (request: unknown, options: CallOptions = {}) =>
        (method.responseStream ? callStreaming : callUnary)(client, method, request, options),
  );
  return { ...calls, close: () => client.close() } as GrpcClient<Name>;
}

function serviceOf(name: keyof Services): grpc.ServiceDefinition {
  return definitions[`bindu.grpc.${name}`] as grpc.ServiceDefinition;
}

function mapMethods<T>(name: keyof Services, map: (method: Method, call: string) => T): Record<string, T> {
  return Object.fromEntries(
    Object.entries(serviceOf(name)).map(([call, method]) => [call, map(method, call)]),
  );
}

function contextOf(call: grpc.ServerUnaryCall<unknown, unknown>): CallContext {
  const cancelled = new AbortController();
  call.once('cancelled', () => cancelled.abort());
  return { signal: cancelled.signal, metadata: call.metadata.getMap() };
}

function statusOf(error: unknown): Partial<grpc.StatusObject> {
  return { code: grpc.status.INTERNAL, details: messageOf(error).slice(0, MAX_ERROR_CHARS).toWellFormed() };
}

function unary(handler: Handler): grpc.UntypedHandleCall {
  return (call: grpc.ServerUnaryCall<unknown, unknown>, reply: grpc.sendUnaryData<unknown>) => {
    new Promise((resolve) => resolve(handler(call.request, contextOf(call)))).then(
      (response) => reply(null, response),
      (error) => reply(statusOf(error)),
    );
  };
}

function streaming(handler: Handler): grpc.UntypedHandleCall {
  return (call: grpc.ServerWritableStream<unknown, unknown>) => {
    const pump = async (): Promise<void> => {
      for await (const response of handler(call.request, contextOf(call)) as AsyncIterable<unknown>) {
        if (call.cancelled) return;
        call.write(response);
      }
    };
    pump().then(
      () => call.end(),
      (error) => call.emit('error', statusOf(error)),
    );
  };
}

function metadataOf({ metadata = {}, waitForReady }: CallOptions): grpc.Metadata {
  const result = new grpc.Metadata({ waitForReady });
  for (const [key, value] of Object.entries(metadata)) result.set(key, value);
  return result;
}

function cancelOnAbort(call: grpc.ClientUnaryCall, signal?: AbortSignal): void {
  const listener = signal && addAbortListener(signal, () => call.cancel());
  call.once('status', () => listener?.[Symbol.dispose]());
}

function callUnary(
  client: grpc.Client,
  method: Method,
  request: unknown,
  options: CallOptions,
): Promise<unknown> {
  const { path, requestSerialize, responseDeserialize } = method;
  return new Promise((resolve, reject) => {
    const call = client.makeUnaryRequest(
      path,
      requestSerialize,
      responseDeserialize,
      request,
      metadataOf(options),
      (error, response) => (error ? reject(error) : resolve(response)),
    );
    cancelOnAbort(call, options.signal);
  });
}

async function* callStreaming(
  client: grpc.Client,
  { path, requestSerialize, responseDeserialize }: Method,
  request: unknown,
  options: CallOptions,
): AsyncGenerator {
  const metadata = metadataOf(options);
  const call = client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, request, metadata);
  cancelOnAbort(call, options.signal);
  try {
    yield* call;
  } finally {
    // A reader that leaves early ends the call, whose "cancelled" error then has nobody to go to.
    call.on('error', () => undefined).cancel();
  }
}
