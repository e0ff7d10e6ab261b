// Stored task events, as the updates that streams and webhooks carry.
import { randomUUID } from 'node:crypto';
import { Listeners } from '../base/listeners.ts';
import { resultArtifactId } from '../tasks/attempt.ts';
import { taskNotFound } from '../tasks/errors.ts';
import { isFinal, isSettled } from '../tasks/task.ts';
import type { Message, Part, Task, TaskEvent, TaskState } from '../tasks/task.ts';
import { replay } from '../tasks/transition.ts';
import type { ServedAgent } from './served-agent.ts';
import { toWireMessage, toWireTask } from './wire.ts';
import type { ArtifactUpdate, StatusUpdate, WireEvent, WireUpdate } from './wire.ts';

function statusUpdate(task: Task, at: number, state: TaskState, message?: Message): StatusUpdate {
  return {
    kind: 'status-update',
    taskId: task.id,
    contextId: task.contextId,
    status: {
      state,
      message: message && toWireMessage(message, task),
      timestamp: new Date(at).toISOString(),
    },
    final: isSettled(state),
  };
}

function artifactUpdate(
  task: Task,
  fields: Pick<ArtifactUpdate, 'artifact' | 'append' | 'lastChunk'>,
): ArtifactUpdate {
  return { kind: 'artifact-update', taskId: task.id, contextId: task.contextId, ...fields };
}

/** The changes of state and the finished result, without what a runner reports on the way. */
export function milestonesOf(task: Task, event: TaskEvent): WireUpdate[] {
  const status = (state: TaskState, message?: Message): StatusUpdate =>
    statusUpdate(task, event.at, state, message);
  switch (event.type) {
    case 'started':
      return [status('working')];
    case 'requeued':
      return [status('submitted')];
    case 'paused':
      return [status(event.state, event.message)];
    case 'failed':
    case 'rejected':
      return [status(event.type, event.message)];
    case 'canceled':
      return [status('canceled')];
    case 'completed':
      // The signed whole replaces the chunks, which are only a preview.
      return [
        artifactUpdate(task, { artifact: event.artifact, append: false, lastChunk: true }),
        status('completed'),
      ];
    default:
      return [];
  }
}

export interface StreamOptions {
  historyLength?: number;
  /** Stays open while the task waits for input, and ends only when the task does. */
  untilFinal?: boolean;
}

type Source = Pick<ServedAgent, 'engine' | 'taskStore'>;

/** What ends a pause: an answer or a cancel, which may already be stored. */
async function nextEvent({ engine, taskStore }: Source, task: Task, signal: AbortSignal): Promise<TaskEvent> {
  const changed = new Listeners<[]>();
  const stopListening = engine.events.add(({ key }) => key === task.key && changed.notify());
  try {
    const read = async (): Promise<TaskEvent | undefined> =>
      (await taskStore.eventsAfter(task.key, task.sequence, 1))[0];
    // Listening starts before the read, so that an event between the two is not missed.
    const woken = Promise.allSettled([changed.next(signal)]);
    const event = (await read()) ?? (await woken.then(read));
    signal.throwIfAborted();
    if (!event) throw taskNotFound(task.id);
    return event;
  } finally {
    stopListening();
  }
}

async function* eventsOf(
  source: Source,
  snapshot: Task,
  signal: AbortSignal,
  untilFinal: boolean,
): AsyncGenerator<{ task: Task; event: TaskEvent }> {
  let task = snapshot;
  for (;;) {
    for await (const step of source.engine.watch(task, { signal, catchUp: true })) {
      task = step.task;
      yield step;
    }
    if (!untilFinal || isFinal(task.state)) return;
    const event = await nextEvent(source, task, signal);
    task = replay(task, [event]);
    yield { task, event };
  }
}

/** The task as it stands, what its present run has produced so far, and then each update until it settles. */
export async function* streamTask(
  source: Source,
  snapshot: Task,
  signal: AbortSignal,
  { historyLength, untilFinal = false }: StreamOptions,
): AsyncGenerator<WireEvent> {
  yield toWireTask(snapshot, historyLength);
  if (isSettled(snapshot.state) && !untilFinal) {
    yield statusUpdate(snapshot, snapshot.updatedAt, snapshot.state, snapshot.statusMessage);
  }
  let chunkedAttempt = 0;
  for await (const { task, event } of eventsOf(source, snapshot, signal, untilFinal)) {
    yield* milestonesOf(task, event);
    if (event.type !== 'updated' || event.update.type === 'step') continue;
    const { update } = event;
    const parts: Part[] = [
      update.type === 'data' ? { kind: 'data', data: update.data } : { kind: 'text', text: update.text },
    ];
    if (update.type === 'progress') {
      yield statusUpdate(task, event.at, 'working', { messageId: randomUUID(), role: 'agent', parts });
    } else {
      const artifact = { artifactId: resultArtifactId(task), name: 'result', parts };
      yield artifactUpdate(task, { artifact, append: chunkedAttempt === event.attempt, lastChunk: false });
      chunkedAttempt = event.attempt;
    }
  }
}
