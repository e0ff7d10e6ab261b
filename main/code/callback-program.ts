import { once } from 'node:events';
import { connect } from 'node:net';
import { status, type ServiceError } from '@grpc/grpc-js';
import { SkepError, messageOf } from '../base/errors.ts';
import type { HandleRequest } from '../bindu/contract.ts';
import { connectGrpc } from '../bindu/grpc.ts';
import { createCallbackRunner } from '../runners/callback.ts';
import { Interruption } from '../tasks/attempt.ts';
import { CHANNEL_SCHEME, openChannel, type Order, type Report } from './channel.ts';
import type { Program } from './program.ts';

const FIRST_ANSWER_MS = 15_000;

export interface CallbackProgram extends Program, Disposable {}

const programEnded = (): Error => new Interruption("The agent's program has ended. Start it again.");

/** A program on one of Bindu's SDKs, called as the Python core would call it. */
function grpcProgram(address: string): CallbackProgram {
  const handler = connectGrpc('AgentHandler', address);
  const explain = ({ code, details }: ServiceError): never => {
    const hasEnded = code === status.UNAVAILABLE || details.includes('RST_STREAM');
    throw hasEnded ? programEnded() : new SkepError('handler-failed', details);
  };
  return {
    runner: createCallbackRunner((request, { signal }) =>
      handler.HandleMessages(request, { signal }).catch(explain),
    ),
    async probe(signal) {
      const { healthy, message } = await handler.HealthCheck({}, { signal }).catch(explain);
      if (!healthy) throw new Error(`The agent's program says that it is not well: ${message}`);
      return {};
    },
    [Symbol.dispose]: () => handler.close(),
  };
}

async function channelProgram(path: string): Promise<CallbackProgram> {
  const socket = connect(path);
  await once(socket, 'connect');
  const waiting = new Map<number, PromiseWithResolvers<Report> & { onText?: (text: string) => void }>();
  const send = openChannel<Report, Order>(socket, (report) => {
    const order = waiting.get(report.id);
    if (report.text === undefined) order?.resolve(report);
    else order?.onText?.(report.text);
  });
  socket.once('close', () => waiting.forEach(({ reject }) => reject(programEnded())));
  let lastId = 0;

  async function order(
    signal: AbortSignal,
    request?: HandleRequest,
    onText?: (text: string) => void,
  ): Promise<Report> {
    signal.throwIfAborted();
    if (socket.destroyed) throw programEnded();
    const id = ++lastId;
    const answer = Promise.withResolvers<Report>();
    const cancel = (): void => {
      send({ id, cancel: true });
      answer.reject(signal.reason);
    };
    signal.addEventListener('abort', cancel);
    waiting.set(id, { ...answer, onText });
    send({ id, request });
    try {
      return await answer.promise;
    } finally {
      waiting.delete(id);
      signal.removeEventListener('abort', cancel);
    }
  }

  return {
    runner: createCallbackRunner(async (request, { signal, emit }) => {
      const { response, error } = await order(signal, request, (text) => emit({ type: 'text', text }));
      if (response) return response;
      throw new SkepError('handler-failed', error || "The agent's handler failed.");
    }),
    async probe(signal) {
      const { memoryBytes } = await order(signal);
      return Number.isSafeInteger(memoryBytes) ? { memoryBytes } : {};
    },
    [Symbol.dispose]: () => void socket.destroy(),
  };
}

/** Connects to a program that has just registered, and checks that it answers. */
export async function connectProgram(address: string): Promise<CallbackProgram> {
  let program: CallbackProgram | undefined;
  try {
    const isChannel = address.startsWith(CHANNEL_SCHEME);
    program = isChannel ? await channelProgram(address.slice(CHANNEL_SCHEME.length)) : grpcProgram(address);
    await program.probe(AbortSignal.timeout(FIRST_ANSWER_MS));
    return program;
  } catch (error) {
    program?.[Symbol.dispose]();
    throw new SkepError('no-callback', `The program does not answer at ${address}: ${messageOf(error)}`);
  }
}
