import { sql, type CompiledQuery, type Transaction } from 'kysely';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { overtaken } from '../tasks/errors.ts';
import type { Load } from '../tasks/scheduler.ts';
import type { Committed } from '../tasks/store.ts';
import type { Task } from '../tasks/task.ts';
import { transition } from '../tasks/transition.ts';
import type { Database } from './database.ts';
import { SqlTaskStore, inStates, loadTasks, type TaskQuery } from './task-store.ts';
import type { TaskDatabase, TaskTables } from './task-tables.ts';
import { TaskWriter, writeOrRefuse, type Entry } from './task-writer.ts';

const UNIQUE_VIOLATION = '23505';
/** SQLSTATE classes that blame a row and not the server: bad data, a constraint, a value too large. */
const ROW_FAULT = /^(22|23|54)...$/;
const DEADLOCK = '40P01';

/** Joins the transaction that commits `changes`. */
export type Alongside = (transaction: Transaction<TaskTables>, changes: Committed[]) => Promise<void>;

/** How far a task has come. */
export type TaskMark = Pick<Task, 'key' | 'sequence' | 'state'>;

/** The tasks of a PostgreSQL database that other hosts write to as well. */
export class SharedTaskStore extends SqlTaskStore {
  constructor(database: Database, alongside: Alongside) {
    const tables = database.$extendTables<TaskTables>();
    super(tables, new SharedTaskWriter(tables, alongside));
  }

  protected async lookUp<Row>(query: CompiledQuery<Row>): Promise<Row[]> {
    return (await this.database.executeQuery(query)).rows;
  }

  async nextKey(): Promise<number> {
    const query = this.database.selectNoFrom(sql<number>`nextval('task_keys')`.as('key'));
    return (await query.executeTakeFirstOrThrow()).key;
  }

  withKeys(keys: number[]): Promise<Task[]> {
    return this.load(byKeys(this.database, keys));
  }

  marks(keys: number[]): Promise<TaskMark[]> {
    return byKeys(this.database, keys).select(['key', 'sequence', 'state']).execute();
  }

  async loadOf(agentId: string): Promise<Load> {
    const rows = await inStates(this.database.selectFrom('tasks'), ['submitted', 'working'])
      .where('agent_id', '=', agentId)
      .select(({ fn }) => ['state', fn.countAll<number>().as('count')])
      .groupBy('state')
      .execute();
    const counts = new Map(rows.map(({ state, count }) => [state, count]));
    return { working: counts.get('working') ?? 0, queued: counts.get('submitted') ?? 0 };
  }
}

/** Locks the rows of a batch's tasks, so that the state machine has the last word on a race between hosts. */
class SharedTaskWriter extends TaskWriter {
  readonly #database: TaskDatabase;
  readonly #alongside: Alongside;
  /** Tasks with a refusal in the last batch. Their next events may be numbered right and yet build on it. */
  #refused = new Set<number>();

  constructor(database: TaskDatabase, alongside: Alongside) {
    super(database);
    this.#database = database;
    this.#alongside = alongside;
  }

  protected async commit(batch: Entry[]): Promise<void> {
    await writeOrRefuse(batch, (entries) => this.#write(entries), refusalOf);
    this.#refused = new Set(batch.flatMap(({ task, refusal }) => (refusal ? task.key : [])));
  }

  async #write(batch: Entry[]): Promise<void> {
    const tasks = [...Map.groupBy(batch, ({ task }) => task.key)];
    try {
      await this.#database.transaction().execute(async (transaction) => {
        const entries = await this.#fitting(transaction, tasks);
        for (const statement of this.statementsFor(entries)) await transaction.executeQuery(statement);
        await this.#alongside(transaction, entries);
      });
    } catch (error) {
      if (codeOf(error) !== DEADLOCK) throw error;
      await this.#write(batch);
    }
  }

  /** The entries to write, each renumbered if its task has moved on. */
  async #fitting(transaction: Transaction<TaskTables>, tasks: [number, Entry[]][]): Promise<Entry[]> {
    const known = tasks.flatMap(([key, [first]]) => (first?.event.sequence === 1 ? [] : key));
    // Every host locks in the order of the keys, so none waits for another that waits for it.
    const lock = byKeys(transaction, known).select(['key', 'sequence']).orderBy('key').forUpdate();
    const stored = new Map((known.length ? await lock.execute() : []).map((row) => [row.key, row.sequence]));
    const fitting: Entry[][] = [];
    for (const [key, entries] of tasks) {
      const next = (stored.get(key) ?? 0) + 1;
      const follows = entries.every(
        ({ event, refusal }, index) => !refusal && event.sequence === next + index,
      );
      fitting.push(follows && !this.#refused.has(key) ? entries : await rebase(transaction, key, entries));
    }
    return fitting.flat();
  }
}

async function rebase(transaction: Transaction<TaskTables>, key: number, entries: Entry[]): Promise<Entry[]> {
  let [task] = await loadTasks(transaction, byKeys(transaction, [key]));
  const fitting: Entry[] = [];
  for (const entry of entries) {
    if (entry.refusal || (entry.inDoubt && (await isStored(transaction, entry)))) continue;
    const event = { ...entry.event, sequence: (task?.sequence ?? 0) + 1 };
    const next = task && transition(task, event);
    if (next) fitting.push(Object.assign(entry, { task: next, event, json: JSON.stringify(event) }));
    else entry.refusal = overtaken(entry.task.id);
    task = next ?? task;
  }
  return fitting;
}

async function isStored(database: TaskDatabase, { task, event, json }: Entry): Promise<boolean> {
  const row = await database
    .selectFrom('task_events')
    .select('event')
    .where((where) => where.and({ task_key: task.key, sequence: event.sequence }))
    .executeTakeFirst();
  return row?.event === json;
}

function byKeys(database: TaskDatabase, keys: number[]): TaskQuery {
  return database.selectFrom('tasks').where('key', '=', sql<number>`any(${keys})`);
}

function refusalOf({ id }: Task, cause: unknown): Error | undefined {
  if (!ROW_FAULT.test(codeOf(cause) ?? '')) return undefined;
  // The same message id or task id has just come in through another host.
  if (codeOf(cause) === UNIQUE_VIOLATION) return overtaken(id);
  const reason = `The task cannot be stored: ${messageOf(cause)}. Use shorter ids and a whole-number priority.`;
  return new SkepError('invalid-params', reason, { cause });
}
