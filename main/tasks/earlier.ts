import { SkepError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import type { TaskStore } from './store.ts';
import type { Message, Task } from './task.ts';

const CONTEXT_TASKS = 20;

/** The exchanges of the tasks that `task` references, and of the latest ones before it in its context. */
export async function earlierMessages(store: TaskStore, task: Task): Promise<Message[]> {
  const referenceIds = new Set(task.history.flatMap((message) => message.referenceTaskIds ?? []));
  // Most tasks open their context, and asking that costs a fraction of the search below.
  if (referenceIds.size === 0 && !(await store.sharesContext(task))) return [];
  const found = await Promise.all([
    store.list(task, { contextId: task.contextId, states: ['completed'] }, { limit: CONTEXT_TASKS }),
    referenceIds.size > 0 ? referencedTasks(store, task, [...referenceIds]) : [],
  ]);
  const byKey = new Map(found.flat().map((other) => [other.key, other]));
  byKey.delete(task.key);
  return [...byKey.values()].sort((a, b) => a.key - b.key).flatMap(exchangeOf);
}

/** A context may lose its oldest tasks, but an answer without one that the caller has named would be wrong. */
async function referencedTasks(store: TaskStore, task: Task, ids: string[]): Promise<Task[]> {
  const found = await store.list(task, { ids }, { limit: ids.length });
  if (found.length === ids.length || found.length >= (await store.count(task, { ids }))) return found;
  throw new SkepError(
    'too-large',
    `The referenced tasks hold more than the limit of ${LIMITS.listedBytes / 2 ** 20} MiB. Reference fewer.`,
  );
}

function exchangeOf({ history, artifacts }: Task): Message[] {
  const results = artifacts.map(({ artifactId, parts }): Message => ({
    messageId: artifactId,
    role: 'agent',
    parts,
  }));
  return [...history, ...results];
}
