import { randomUUID } from 'node:crypto';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import type { LiveTask } from './live-task.ts';
import type { RunInput, RunResult, Runner } from './runner.ts';
import type { Artifact, Message, Metadata, RunUpdate, Task, TaskChange } from './task.ts';

/** Tokens that arrive within this time share one event, so a stream costs few commits. */
const TEXT_BATCH_MS = 20;

export interface AttemptPlan {
  runner: Runner;
  timeoutMs: number;
  retries: number;
  metadata?: Metadata;
  earlier: RunInput['earlier'];
  seal?: (task: Task, artifact: Artifact) => Artifact;
}

/** An error that allows another attempt, where the agent allows retries. */
export class Interruption extends SkepError<'interrupted'> {
  readonly retryable = true;

  constructor(message: string) {
    super('interrupted', message);
  }
}

export function failureOf(task: Task, error: unknown, retries: number): TaskChange {
  const { attempt } = task;
  const retryable = error instanceof Error && 'retryable' in error && error.retryable === true;
  return retryable && task.retries < retries
    ? { type: 'requeued', attempt, reason: error.message }
    : { type: 'failed', attempt, message: agentMessage(messageOf(error)), code: codeOf(error) };
}

function agentMessage(text: string): Message {
  return { messageId: randomUUID(), role: 'agent', parts: [{ kind: 'text', text }] };
}

/** One run of a task, from its `started` event to its outcome. */
export class Attempt {
  readonly #live: LiveTask;
  readonly #plan: AttemptPlan;
  readonly #number: number;
  readonly #controller = new AbortController();
  readonly #aborted = Promise.withResolvers<never>();
  #text = '';
  #textTimer?: NodeJS.Timeout;

  constructor(live: LiveTask, plan: AttemptPlan) {
    this.#live = live;
    this.#plan = plan;
    this.#number = live.latest.attempt + 1;
  }

  /** Resolves once the outcome is on its way to the store. An aborted runner is not waited for. */
  async run(): Promise<void> {
    const { timeoutMs, metadata, retries } = this.#plan;
    const started = this.#live.record({ type: 'started', attempt: this.#number, metadata });
    if (!started) return;
    const deadline = setTimeout(() => {
      this.abort(new SkepError('timeout', `The task passed its time limit of ${timeoutMs / 1000} s.`));
    }, timeoutMs);
    try {
      // The runner waits for the commit: after a crash, a task that reads as queued has never run.
      const result = await Promise.race([started.then((task) => this.#work(task)), this.#aborted.promise]);
      this.#record(this.#outcomeOf(result));
    } catch (error) {
      this.#record(failureOf(this.#live.latest, error, retries));
    } finally {
      clearTimeout(deadline);
    }
  }

  abort(reason: Error): void {
    this.#aborted.reject(reason);
    this.#controller.abort(reason);
  }

  #work({ id, contextId, callerId, history, metadata }: Task): Promise<RunResult> {
    const { signal } = this.#controller;
    signal.throwIfAborted();
    return this.#plan.runner.run(
      { taskId: id, contextId, callerId, messages: history, metadata, earlier: this.#plan.earlier },
      { signal, emit: (update) => this.#emit(update) },
    );
  }

  #emit(update: RunUpdate): void {
    if (this.#controller.signal.aborted) return;
    if (update.type !== 'text') return this.#record({ type: 'updated', attempt: this.#number, update });
    this.#text += update.text;
    this.#textTimer ??= setTimeout(() => this.#flushText(), TEXT_BATCH_MS);
  }

  #flushText(): void {
    clearTimeout(this.#textTimer);
    this.#textTimer = undefined;
    const text = this.#text;
    this.#text = '';
    if (text)
      void this.#live.record({ type: 'updated', attempt: this.#number, update: { type: 'text', text } });
  }

  #record(change: TaskChange): void {
    this.#flushText();
    void this.#live.record(change);
  }

  #outcomeOf(result: RunResult): TaskChange {
    const attempt = this.#number;
    if (result.state === 'completed') {
      const task = this.#live.latest;
      const { parts, metadata } = result;
      const artifact = { artifactId: resultArtifactId(task), name: 'result', parts, metadata };
      return { type: 'completed', attempt, artifact: this.#plan.seal?.(task, artifact) ?? artifact };
    }
    const message = agentMessage(result.prompt);
    return result.state === 'rejected'
      ? { type: 'rejected', attempt, message }
      : { type: 'paused', attempt, state: result.state, message };
  }
}

/** Known before the result is, so that streamed text can name the artifact it belongs to. */
export function resultArtifactId(task: Task): string {
  return task.id;
}
