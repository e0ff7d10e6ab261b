import { v5 as namedUuid } from 'uuid';
import type { Task, TaskEvent } from '../../tasks/task.ts';
import { toSnakeCase } from '../dialects/spelling.ts';
import { toV1Event } from '../dialects/v1-json.ts';
import { milestonesOf } from '../updates.ts';
import { toWireTask, type Webhook } from '../wire.ts';

/** What a webhook is sent for `events`, in the dialect that it was set in. `sent` counts the earlier ones. */
export function notificationsOf(dialect: string, task: Task, events: TaskEvent[], sent: number): unknown[] {
  const updates = events.flatMap((event) =>
    milestonesOf(task, event).map((update) => ({ update, at: event.at })),
  );
  if (dialect === '1.0') return updates.map(({ update }) => toV1Event(update));
  // 0.3 sends the whole task as it now stands, so once is enough for any number of events.
  if (dialect === '0.3') return updates.length > 0 ? [toWireTask(task)] : [];
  return updates.map(({ update, at }, index) => {
    const sequence = sent + index + 1;
    // The same id at each retry lets the receiver tell a repeat.
    const eventId = namedUuid(`${task.key} ${task.createdAt} ${sequence}`, namedUuid.URL);
    const frame = { ...update, append: undefined, lastChunk: undefined };
    return toSnakeCase({ ...frame, eventId, sequence, timestamp: new Date(at).toISOString() });
  });
}

export function headersOf(dialect: string, { token, authentication }: Webhook): Record<string, string> {
  const { schemes: [scheme = 'Bearer'] = [], credentials = dialect === 'bindu' ? token : undefined } =
    authentication ?? {};
  return {
    'content-type': dialect === '1.0' ? 'application/a2a+json' : 'application/json',
    ...(token && { 'x-a2a-notification-token': token }),
    ...(credentials && { authorization: `${scheme} ${credentials}` }),
  };
}
