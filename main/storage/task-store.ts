import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql, type CompiledQuery, type SelectQueryBuilder } from 'kysely';
import { LIMITS } from '../base/limits.ts';
import type { Committed, ContextSummary, Page, Scope, TaskFilter, TaskStore } from '../tasks/store.ts';
import { FINAL_STATES, type Task, type TaskEvent, type TaskState } from '../tasks/task.ts';
import { blankTask, replay } from '../tasks/transition.ts';
import { compiledOnce, inStatements } from './statements.ts';
import { inPortions } from './task-portions.ts';
import { messageDigest, type TaskDatabase, type TaskRow, type TaskTables } from './task-tables.ts';
import type { TaskWriter } from './task-writer.ts';

export type TaskQuery = SelectQueryBuilder<TaskTables, 'tasks', object>;

/** What SQLite and PostgreSQL do alike. */
export abstract class SqlTaskStore implements TaskStore {
  readonly database: TaskDatabase;
  readonly writer: TaskWriter;
  readonly #taskWithMessage: (digest: [string]) => CompiledQuery<{ task_key: number }>;
  readonly #otherInContext: (contextAndKey: [string, number]) => CompiledQuery;

  constructor(database: TaskDatabase, writer: TaskWriter) {
    this.database = database;
    this.writer = writer;
    this.#taskWithMessage = compiledOnce(
      database.selectFrom('task_messages').select('task_key').where('digest', '=', ''),
    );
    this.#otherInContext = compiledOnce(
      database
        .selectFrom('tasks')
        .select('key')
        .where('context_id', '=', '')
        .where('key', '!=', 0)
        .limit(sql.lit(1)),
    );
  }

  abstract nextKey(): number | Promise<number>;

  /** Runs a query that finds its row by an index, and is on the path of every task. */
  protected abstract lookUp<Row>(query: CompiledQuery<Row>): Row[] | Promise<Row[]>;

  append(task: Task, event: TaskEvent): Promise<Committed> {
    return this.writer.append(task, event);
  }

  async find(scope: Scope, id: string): Promise<Task | undefined> {
    return (await this.load(this.#scoped(scope).where('id', '=', id)))[0];
  }

  async findByMessage(scope: Scope, messageId: string): Promise<Task | undefined> {
    const query = this.#taskWithMessage([messageDigest(scope, messageId)]);
    const [row] = await this.lookUp(query);
    return row && this.findByKey(row.task_key);
  }

  /** For the owner, who sees every caller's tasks. */
  async findByKey(key: number): Promise<Task | undefined> {
    return (await this.load(this.database.selectFrom('tasks').where('key', '=', key)))[0];
  }

  async eventsAfter(key: number, sequence: number, limit: number): Promise<TaskEvent[]> {
    const rows = await this.database
      .selectFrom('task_events')
      .select('event')
      .where('task_key', '=', key)
      .where('sequence', '>', sequence)
      .orderBy('sequence')
      .limit(limit)
      .execute();
    return rows.map(parseEvent);
  }

  async unsettled(agentId: string): Promise<Task[]> {
    const keys = inStates(this.database.selectFrom('tasks'), ['submitted', 'working']).select('key');
    const ordered = this.database.selectFrom('tasks').orderBy('key');
    const own = await keysOf(ordered.where('agent_id', '=', agentId).where('key', 'in', keys));
    const tasks: Task[] = [];
    for (const portion of await inPortions(this.database, own, LIMITS.listedBytes))
      tasks.push(...(await this.load(ordered.where('key', 'in', portion))));
    return tasks;
  }

  list(scope: Scope, filter: TaskFilter, { after, limit }: Page): Promise<Task[]> {
    let query = this.#scoped(scope, filter).orderBy('updated_at', 'desc').orderBy('key', 'desc');
    if (after)
      query = query.where((eb) =>
        eb(eb.refTuple('updated_at', 'key'), '<', eb.tuple(after.updatedAt, after.key)),
      );
    return this.loadFirst(query.limit(limit), LIMITS.listedBytes);
  }

  async sharesContext({ contextId, key }: Task): Promise<boolean> {
    return (await this.lookUp(this.#otherInContext([contextId, key]))).length > 0;
  }

  async count(scope: Scope, filter: TaskFilter): Promise<number> {
    const query = this.#scoped(scope, filter).select(({ fn }) => fn.countAll<number>().as('count'));
    return (await query.executeTakeFirstOrThrow()).count;
  }

  async contexts(scope: Scope, limit: number): Promise<ContextSummary[]> {
    const latest = this.#scoped(scope)
      .select('context_id')
      .groupBy('context_id')
      .orderBy(({ fn }) => fn.min('key'), 'desc')
      .limit(limit);
    const rows = await this.#scoped(scope)
      .select(['context_id', 'id'])
      .where('context_id', 'in', latest)
      .orderBy('key')
      .execute();
    return [...Map.groupBy(rows, (row) => row.context_id)]
      .map(([contextId, tasks]) => ({ contextId, taskIds: tasks.map((task) => task.id) }))
      .reverse();
  }

  deleteFinished(scope: Scope, contextId: string): Promise<number> {
    return this.#delete(this.#scoped(scope, { contextId }).where('state', 'in', FINAL_STATES));
  }

  deleteFinishedBefore(time: number): Promise<number> {
    return this.#delete(
      this.database.selectFrom('tasks').where('updated_at', '<', time).where('state', 'in', FINAL_STATES),
    );
  }

  deleteAgent(agentId: string): Promise<number> {
    return this.#delete(this.database.selectFrom('tasks').where('agent_id', '=', agentId));
  }

  /** A slice per turn of the event loop, so that a large deletion stalls nobody. */
  async #delete(query: TaskQuery): Promise<number> {
    const portions = await inPortions(this.database, await keysOf(query), LIMITS.listedBytes);
    for (const keys of portions) {
      await nextTurn();
      await this.database.transaction().execute(async (transaction) => {
        const submitted = await transaction
          .selectFrom('task_events')
          .innerJoin('tasks', 'key', 'task_key')
          .select(['event', 'agent_id as agentId', 'caller_id as callerId'])
          .where('task_key', 'in', keys)
          .where('type', '=', 'submitted')
          .execute();
        const digests = submitted.flatMap((row) => {
          const event = parseEvent(row);
          return event.type === 'submitted' ? messageDigest(row, event.message.messageId) : [];
        });
        for (const some of inStatements(digests))
          await transaction.deleteFrom('task_messages').where('digest', 'in', some).execute();
        await transaction.deleteFrom('task_events').where('task_key', 'in', keys).execute();
        await transaction.deleteFrom('task_search').where('rowid', 'in', keys).execute();
        await transaction.deleteFrom('tasks').where('key', 'in', keys).execute();
      });
    }
    return portions.flat().length;
  }

  load(query: TaskQuery): Promise<Task[]> {
    return loadTasks(this.database, query);
  }

  /** As many of the first tasks of `query` as fit in `bytes`, and at least one. */
  async loadFirst(query: TaskQuery, bytes: number): Promise<Task[]> {
    const [keys] = await inPortions(this.database, await keysOf(query), bytes);
    return keys ? this.load(query.clearWhere().where('key', 'in', keys)) : [];
  }

  #scoped(
    { agentId, callerId }: Scope,
    { ids, contextId, states, updatedSince }: TaskFilter = {},
  ): TaskQuery {
    let query: TaskQuery = this.database
      .selectFrom('tasks')
      .where('agent_id', '=', agentId)
      .where('caller_id', '=', callerId);
    if (ids) query = query.where('id', 'in', ids);
    if (contextId !== undefined) query = inContext(query, contextId);
    if (states) query = inStates(query, states);
    return updatedSince === undefined ? query : query.where('updated_at', '>=', updatedSince);
  }
}

/** Folds the events of each task that `query` finds. Progress changes no task, so it is not read. */
export async function loadTasks(database: TaskDatabase, query: TaskQuery): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const rows of inStatements(await query.selectAll('tasks').execute())) {
    const events = await database
      .selectFrom('task_events')
      .select(['task_key', 'sequence', 'event'])
      .where(
        'task_key',
        'in',
        rows.map((row) => row.key),
      )
      .where('type', '!=', 'updated')
      .orderBy('task_key')
      .orderBy('sequence')
      .execute();
    const byTask = Map.groupBy(events, (event) => event.task_key);
    for (const row of rows) {
      // A commit between the two reads may have added events that the row does not count yet.
      const own = byTask.get(row.key)?.filter((event) => event.sequence <= row.sequence);
      if (own) tasks.push(taskOf(row, own.map(parseEvent)));
    }
  }
  return tasks;
}

/** As a subquery, so that the planner starts from the context's few tasks and not from the agent's many. */
export function inContext(query: TaskQuery, contextId: string): TaskQuery {
  return query.where('key', 'in', (where) =>
    where.selectFrom('tasks').select('key').where('context_id', '=', contextId),
  );
}

export function inStates(query: TaskQuery, states: TaskState[]): TaskQuery {
  if (states.length === 0) return query.where(sql<boolean>`1 = 0`);
  const matching = query.where('state', 'in', states);
  // The planner uses the partial index on state only when it sees that index's own condition.
  return states.includes('completed') ? matching : matching.where('state', '!=', sql.lit('completed'));
}

async function keysOf(query: TaskQuery): Promise<number[]> {
  return (await query.select('key').execute()).map((row) => row.key);
}

function parseEvent(row: { event: string }): TaskEvent {
  return JSON.parse(row.event) as TaskEvent;
}

function taskOf(row: TaskRow, events: TaskEvent[]): Task {
  const identity = {
    key: row.key,
    agentId: row.agent_id,
    callerId: row.caller_id,
    id: row.id,
    contextId: row.context_id,
  };
  return {
    ...replay(blankTask(identity, row.created_at), events),
    sequence: row.sequence,
    updatedAt: row.updated_at,
  };
}
