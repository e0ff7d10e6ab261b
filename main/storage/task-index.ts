import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'kysely';
import { KeyedLock } from '../base/keyed-lock.ts';
import type { Part, Task, TaskState } from '../tasks/task.ts';
import { inContext, inStates, type SqlTaskStore, type TaskQuery } from './task-store.ts';
import { textSearchOf, type TextSearch } from './text-search.ts';

const TASKS_PER_SLICE = 100;
const BYTES_PER_SLICE = 2 * 2 ** 20;
/** Of a longer message or result, only this much of the start can be searched. */
const INDEXED_CHARS = 500_000;

export interface TaskSummary {
  key: number;
  id: string;
  agentId: string;
  callerId: string;
  contextId: string;
  state: TaskState;
  preview: string;
  createdAt: number;
  updatedAt: number;
}

export interface TaskSearch {
  agentId?: string;
  callerId?: string;
  contextId?: string;
  states?: TaskState[];
  /** Words that must all occur in the task's messages or result, or a task's id. */
  search?: string;
  /** A key: only older tasks follow. */
  before?: number;
  limit: number;
}

/** The owner's view of every agent's tasks, newest first. Text is indexed off the path of a request. */
export class TaskIndex {
  readonly #store: SqlTaskStore;
  readonly #search: TextSearch;
  readonly #lock = new KeyedLock();

  constructor(store: SqlTaskStore) {
    this.#store = store;
    this.#search = textSearchOf(store.database);
  }

  async list({
    agentId,
    callerId,
    contextId,
    states,
    search,
    before,
    limit,
  }: TaskSearch): Promise<TaskSummary[]> {
    let query: TaskQuery = this.#store.database.selectFrom('tasks');
    if (agentId !== undefined) query = query.where('agent_id', '=', agentId);
    if (callerId !== undefined) query = query.where('caller_id', '=', callerId);
    if (contextId !== undefined) query = inContext(query, contextId);
    if (states?.length) query = inStates(query, states);
    const words = search?.split(/\s+/).filter(Boolean) ?? [];
    if (words.length === 0) return summaries(query, 'tasks.key', before, limit);

    const byId = await summaries(query.where('id', '=', words.join(' ')), 'tasks.key', before, limit);
    if (byId.length > 0) return byId;
    await this.catchUp();
    const matching = query
      .innerJoin('task_search', 'task_search.rowid', 'tasks.key')
      .where(this.#search.matches(words));
    // Ordered by the index's own key, a search stops at `limit` matches instead of sorting them all.
    return summaries(matching, 'task_search.rowid', before, limit);
  }

  /** Indexes what has changed, a slice per turn of the event loop, for as long as `carryOn` says. */
  catchUp(carryOn: () => boolean = () => true): Promise<void> {
    return this.#lock.run('index', async () => {
      const stale = this.#store.database
        .selectFrom('tasks')
        .where('searchable', '=', sql.lit(0))
        .orderBy('key');
      const newest = await stale
        .clearOrderBy()
        .select(({ fn }) => fn.max('key').as('key'))
        .executeTakeFirstOrThrow();
      for (let after = 0; carryOn(); await nextTurn()) {
        const tasks = await this.#store.loadFirst(
          stale.where('key', '>', after).where('key', '<=', newest.key).limit(TASKS_PER_SLICE),
          BYTES_PER_SLICE,
        );
        const last = tasks.at(-1);
        if (!last) return;
        await this.#index(tasks);
        after = last.key;
      }
    });
  }

  #index(tasks: Task[]): Promise<void> {
    return this.#store.database.transaction().execute(async (transaction) => {
      // A task that changed since it was read stays marked, and one that was deleted stays out.
      const marked = await transaction
        .updateTable('tasks')
        .set({ searchable: 1 })
        .where((where) => where.or(tasks.map(({ key, sequence }) => where.and({ key, sequence }))))
        .where('searchable', '=', 0)
        .returning('key')
        .execute();
      const keys = new Set(marked.map((row) => row.key));
      const rows = tasks
        .filter((task) => keys.has(task.key))
        .map((task) => ({ rowid: BigInt(task.key), text: searchText(task) }));
      if (rows.length > 0) await this.#search.put(transaction, rows);
    });
  }
}

function summaries(
  query: TaskQuery,
  key: string,
  before: number | undefined,
  limit: number,
): Promise<TaskSummary[]> {
  return (before === undefined ? query : query.where(sql.ref(key), '<', BigInt(before)))
    .select(['key', 'id', 'state', 'preview', 'agent_id as agentId', 'caller_id as callerId'])
    .select(['context_id as contextId', 'created_at as createdAt', 'updated_at as updatedAt'])
    .orderBy(sql.ref(key), 'desc')
    .limit(limit)
    .execute();
}

function searchText({ history, artifacts }: Task): string {
  return [...history, ...artifacts]
    .map(({ parts }) => parts.map(partText).join('\n').slice(0, INDEXED_CHARS))
    .join('\n');
}

function partText(part: Part): string {
  if (part.kind === 'file') return part.file.name ?? '';
  return (part.kind === 'text' ? part.text : JSON.stringify(part.data)).slice(0, INDEXED_CHARS);
}
