import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { messageOf } from '../../main/base/errors.ts';
import { LIMITS } from '../../main/base/limits.ts';
import type { Worker } from '../../main/colony/bee/endpoint.ts';
import { PassingStore } from '../../main/colony/bee/passing-store.ts';
import { BeeError, ErrorCodes } from '../../main/colony/errors.ts';
import { runTask } from '../../main/colony/run-task.ts';
import type { BeeSpec } from '../../main/colony/spec.ts';
import { PRIORITIES, wireErrorSchema, type Assignment, type Outcome } from '../../main/colony/wire.ts';
import { TaskEngine } from '../../main/tasks/engine.ts';
import { TaskContext, inFull, type Equipment, type TaskMetadata } from './task-context.ts';
import type { Untyped } from './tools.ts';

export interface StructuredTaskResult<Output> {
  data: Output;
  summary?: string;
  /** In place of what the context has counted. */
  meta?: Partial<TaskMetadata> & { durationMs?: number };
}

type Returned<Output> = Output | StructuredTaskResult<Output>;
export type TaskHandler<Input = Untyped, Output = unknown> = (
  context: TaskContext<Input>,
) => Returned<Output> | Promise<Returned<Output>>;

// Strict, so that a plain result that happens to have a `data` or `status` key arrives whole.
const structuredSchema = z
  .strictObject({ data: z.unknown(), summary: z.string().optional(), meta: z.looseObject({}).optional() })
  .refine((result) => 'data' in result);
const envelopeSchema = z.union([
  z.strictObject({ status: z.literal('success'), output: z.unknown(), summary: z.string().optional() }),
  z.strictObject({ status: z.literal('failure'), error: wireErrorSchema, summary: z.string().optional() }),
]);

function outcomeOf(returned: unknown, context: TaskContext): Outcome {
  const envelope = envelopeSchema.safeParse(returned).data;
  if (envelope?.status === 'failure') {
    const { message, code, retryable } = envelope.error;
    throw new BeeError(message, code, retryable);
  }
  const structured = structuredSchema.safeParse(returned).data;
  const { durationMs, ...meta } = structured?.meta ?? {};
  const outcome = {
    output: (structured ? structured.data : envelope ? envelope.output : returned) ?? null,
    summary: (structured ?? envelope)?.summary ?? `Task ${context.taskId} completed`,
    usage: { ...context.getMetadata(), ...meta },
    shared_state: context.state,
  };
  try {
    return JSON.parse(JSON.stringify(outcome)) as Outcome;
  } catch (error) {
    const reason = messageOf(error).split('\n')[0];
    throw new BeeError(
      `The result cannot be sent as JSON: ${reason}. Return plain data.`,
      ErrorCodes.ERR_VALIDATION,
    );
  }
}

/** A bee's handlers, behind the same queue, deadlines and retries as a hosted agent's skills. */
export class Handlers implements Worker {
  readonly byCapability = new Map<string, TaskHandler>();
  readonly #spec: BeeSpec;
  readonly #equipment: Equipment;
  readonly #store = new PassingStore();
  readonly #jobs = new Map<string, (signal: AbortSignal) => Promise<void>>();
  readonly #engine: TaskEngine;
  readonly #started: Promise<void>;

  constructor(spec: BeeSpec, equipment: Equipment) {
    const { max_concurrent, queue_max, timeout_default, retry_max } = spec.constraints;
    this.#spec = spec;
    this.#equipment = equipment;
    this.#engine = new TaskEngine({
      agentId: spec.identity.name,
      store: this.#store,
      limits: () => ({
        concurrency: max_concurrent,
        queued: queue_max,
        queuedBytes: LIMITS.queuedBytes,
        timeoutMs: timeout_default * 1000,
        retries: retry_max,
      }),
      runner: {
        run: async ({ taskId }, { signal }) => {
          await this.#jobs.get(taskId)?.(signal);
          return { state: 'completed', parts: [] };
        },
      },
    });
    this.#started = this.#engine.start();
  }

  spec(): BeeSpec {
    return this.#spec;
  }

  load(): TaskEngine['load'] {
    return this.#engine.load;
  }

  async perform(assignment: Assignment, signal: AbortSignal): Promise<Outcome> {
    const { capability, input, priority, timeoutMs } = assignment;
    const handler = this.byCapability.get(capability);
    if (!handler) {
      const message = `This bee has no handler for "${capability}". Add one with onTask().`;
      throw new BeeError(message, ErrorCodes.ERR_NO_HANDLER);
    }
    // The engine keeps only an error's code and text, so the outcome and the error itself pass it by.
    let outcome: Outcome = { output: null };
    let thrown: unknown;
    const taskId = randomUUID();
    this.#jobs.set(taskId, async (attemptSignal) => {
      thrown = undefined;
      try {
        outcome = await this.#attempt(handler, new TaskContext(assignment, attemptSignal, this.#equipment));
      } catch (error) {
        if (!attemptSignal.aborted) thrown = error;
        throw error;
      }
    });
    const rank = this.#spec.constraints.queue_strategy === 'priority' ? PRIORITIES[priority] : 0;
    try {
      await this.#started;
      await runTask(this.#engine, { callerId: 'queen', taskId, input, priority: rank, timeoutMs }, signal);
      return outcome;
    } catch (error) {
      throw signal.aborted ? signal.reason : (thrown ?? error);
    } finally {
      this.#jobs.delete(taskId);
      this.#store.forget(taskId);
    }
  }

  async #attempt(handler: TaskHandler, context: TaskContext): Promise<Outcome> {
    const { devMode } = this.#equipment;
    if (devMode) context.logger.debug(`Input of ${context.capability}: ${inFull(context.input)}`);
    const outcome = outcomeOf(await handler(context), context);
    if (devMode) context.logger.debug(`Output: ${inFull(outcome.output)}`);
    return outcome;
  }
}
