import { randomUUID } from 'node:crypto';
import { SkepError } from '../base/errors.ts';
import type { Submission, TaskEngine } from '../tasks/engine.ts';
import { isFinal, textOf, type Metadata } from '../tasks/task.ts';
import { partsOf, valueOf } from './values.ts';

interface Errand extends Pick<Submission, 'callerId' | 'taskId' | 'priority' | 'timeoutMs'> {
  input: unknown;
  metadata?: Metadata;
}

/** Runs one task on an engine and returns its output. The task does not outlast the call. */
export async function runTask(engine: TaskEngine, errand: Errand, signal: AbortSignal): Promise<unknown> {
  const { input, metadata, taskId = randomUUID(), ...submission } = errand;
  signal.throwIfAborted();
  let task = await engine.submit({
    ...submission,
    taskId,
    message: { messageId: randomUUID(), role: 'user', parts: partsOf(input), metadata },
  });
  let code: string | undefined;
  try {
    for await (const step of engine.watch(task, { signal })) {
      task = step.task;
      if (step.event.type === 'failed') code = step.event.code;
    }
  } finally {
    // Nobody else will wait for it or answer its question. One that ended meanwhile refuses the cancel.
    if (!isFinal(task.state)) await engine.cancel(task.callerId, taskId).catch(() => undefined);
  }
  if (task.state === 'completed') return valueOf(task.artifacts.flatMap(({ parts }) => parts));
  throw new SkepError(
    code ?? task.state,
    textOf(task.statusMessage?.parts ?? []) || 'The task was cancelled.',
  );
}
