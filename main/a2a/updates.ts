// Stored task events, as the updates that streams and webhooks carry.
import { randomUUID } from 'node:crypto';
import { resultArtifactId } from '../tasks/attempt.ts';
import type { TaskEngine } from '../tasks/engine.ts';
import { isSettled } from '../tasks/task.ts';
import type { Message, Part, Task, TaskEvent, TaskState } from '../tasks/task.ts';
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

/** The task as it stands, what its present run has produced so far, and then each update until it settles. */
export async function* streamTask(
  engine: TaskEngine,
  snapshot: Task,
  { signal, historyLength }: { signal: AbortSignal; historyLength?: number },
): AsyncGenerator<WireEvent> {
  yield toWireTask(snapshot, historyLength);
  if (isSettled(snapshot.state)) {
    yield statusUpdate(snapshot, snapshot.updatedAt, snapshot.state, snapshot.statusMessage);
    return;
  }
  let chunkedAttempt = 0;
  for await (const { task, event } of engine.watch(snapshot, { signal, catchUp: true })) {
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
