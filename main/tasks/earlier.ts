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
    referenceIds.size > 0 ? store.list(task, { ids: [...referenceIds] }, { limit: referenceIds.size }) : [],
  ]);
  const byKey = new Map(found.flat().map((other) => [other.key, other]));
  byKey.delete(task.key);
  return [...byKey.values()].sort((a, b) => a.key - b.key).flatMap(exchangeOf);
}

function exchangeOf({ history, artifacts }: Task): Message[] {
  const results = artifacts.map(({ artifactId, parts }): Message => ({
    messageId: artifactId,
    role: 'agent',
    parts,
  }));
  return [...history, ...results];
}
