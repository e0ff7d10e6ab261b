import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { SkepError, codeOf } from '../base/errors.ts';
import type { TaskEngine } from '../tasks/engine.ts';
import { isFinal, type Task, textOf } from '../tasks/task.ts';
import type { Capabilities, HandleRequest, HandleResponse } from './contract.ts';
import type { Implementation } from './grpc.ts';
import { Transcripts } from './transcripts.ts';

/** The core does not say who is calling, so its tasks are stored under a caller that nobody else can be. */
export const CORE_CALLER = 'bindu-core';

/** The core's limit on a gRPC message is fixed at 4 MiB. The rest is room for the other fields. */
const MAX_REPLY_BYTES = 4 * 1024 * 1024 - 1024;

/** The four calls that a core makes to its agent, answered by running tasks on `engine`. */
export function agentHandler(engine: TaskEngine, capabilities: Capabilities): Implementation<'AgentHandler'> {
  const transcripts = new Transcripts();

  async function begin(
    { messages }: HandleRequest,
    signal: AbortSignal,
  ): Promise<{ task: Task; reply: () => Promise<Partial<HandleResponse>> }> {
    const placement = transcripts.place(messages);
    const parts = [{ kind: 'text', text: messages.at(-1)?.content ?? '' } as const];
    const referenceTaskIds = await stillStored(engine, placement.referenceTaskIds);
    const task = await engine.submit({
      callerId: CORE_CALLER,
      taskId: placement.taskId,
      message: { messageId: randomUUID(), role: 'user', parts, referenceTaskIds },
    });
    // Once the core has gone, nobody can collect the result. A task that has just finished refuses the cancel.
    const whenAbandoned = addAbortListener(signal, () => {
      engine.cancel(CORE_CALLER, task.id).catch(() => undefined);
    });
    const settled = engine.settled(task).finally(() => whenAbandoned[Symbol.dispose]());
    settled.catch(() => undefined);
    return {
      task,
      async reply() {
        const outcome = await settled;
        const response = responseOf(outcome);
        placement.record(task.id, response.content ?? response.prompt ?? '', !isFinal(outcome.state));
        return { ...response, isFinal: true };
      },
    };
  }

  return {
    HandleMessages: async (request, { signal }) => (await begin(request, signal)).reply(),
    async *HandleMessagesStream(request, { signal }) {
      const { task, reply } = await begin(request, signal);
      for await (const { event } of engine.watch(task, { signal })) {
        if (event.type === 'updated' && event.update.type === 'text') yield { content: event.update.text };
      }
      // A core keeps only the last response, so that one holds the whole result.
      yield await reply();
    },
    GetCapabilities: () => capabilities,
    HealthCheck: () => ({ healthy: true, message: `${engine.load.working} working` }),
  };
}

/** The core goes on quoting a task that retention has deleted, and the engine refuses a reference to one. */
async function stillStored(engine: TaskEngine, ids: string[]): Promise<string[]> {
  const found = ids.map((id) =>
    engine.get(CORE_CALLER, id).then(
      () => [id],
      (error: unknown) => {
        if (codeOf(error) !== 'task-not-found') throw error;
        return [];
      },
    ),
  );
  return (await Promise.all(found)).flat();
}

function responseOf({ state, statusMessage, artifacts }: Task): Partial<HandleResponse> {
  const statusText = textOf(statusMessage?.parts ?? []);
  if (state === 'input-required' || state === 'auth-required') return { state, prompt: statusText };
  // The core reports any other state as completed. Only an error makes it fail a task.
  if (state !== 'completed') throw new SkepError(state, statusText || `The task was ${state}.`);

  const parts = artifacts.flatMap((artifact) => artifact.parts);
  const data = parts.flatMap((part) => (part.kind === 'data' ? [JSON.stringify(part.data)] : []));
  const content = textOf(parts) || data.join('\n');
  if (Buffer.byteLength(content) <= MAX_REPLY_BYTES) return { content };
  throw new SkepError(
    'result-too-large',
    "The result is over the Python core's limit of 4 MiB. Read it in the task log, or use the built-in core.",
  );
}
