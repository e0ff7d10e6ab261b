import type { ServiceError } from '@grpc/grpc-js';
import { SkepError } from '../base/errors.ts';
import { connectGrpc } from '../bindu/grpc.ts';
import { callFailure, createCallbackRunner } from '../runners/callback.ts';
import type { Program } from './program.ts';

const FIRST_ANSWER_MS = 15_000;

export interface CallbackProgram extends Program, Disposable {}

/** Connects to a program that has just registered, and checks that it answers. */
export async function connectProgram(callbackAddress: string): Promise<CallbackProgram> {
  const handler = connectGrpc('AgentHandler', callbackAddress);
  const { supportsStreaming } = await handler
    .GetCapabilities({}, { signal: AbortSignal.timeout(FIRST_ANSWER_MS) })
    .catch(({ details }: ServiceError) => {
      handler.close();
      throw new SkepError('no-callback', `The program does not answer at ${callbackAddress}: ${details}`);
    });
  return {
    runner: createCallbackRunner(handler, supportsStreaming),
    async probe(signal) {
      const { healthy, message } = await handler.HealthCheck({}, { signal }).catch((error: ServiceError) => {
        throw signal.aborted ? error : callFailure(error);
      });
      if (!healthy) throw new Error(`The agent's program says that it is not well: ${message}`);
    },
    [Symbol.dispose]: () => handler.close(),
  };
}
