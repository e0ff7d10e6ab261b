import type { CompiledQuery } from 'kysely';
import { SkepError, codeOf } from '../base/errors.ts';
import type { Task } from '../tasks/task.ts';
import type { LocalDatabase } from './database.ts';
import { SqlTaskStore } from './task-store.ts';
import type { TaskTables } from './task-tables.ts';
import { TaskWriter, writeOrRefuse, type Entry } from './task-writer.ts';

/** The tasks of a SQLite file, which only this host writes to. */
export class LocalTaskStore extends SqlTaskStore {
  readonly #local: LocalDatabase;
  #lastKey: number;

  static async open(database: LocalDatabase): Promise<LocalTaskStore> {
    const last = await database
      .$extendTables<TaskTables>()
      .selectFrom('tasks')
      .select('key')
      .orderBy('key', 'desc')
      .limit(1)
      .executeTakeFirst();
    return new LocalTaskStore(database, last?.key);
  }

  private constructor(database: LocalDatabase, lastKey = 0) {
    super(database.$extendTables<TaskTables>(), new LocalTaskWriter(database));
    this.#local = database;
    // Starting from the clock keeps a deleted task's key from being given out again after a restart.
    this.#lastKey = Math.max(lastKey, Date.now() * 1000);
  }

  nextKey(): number {
    return ++this.#lastKey;
  }

  protected lookUp<Row>(query: CompiledQuery<Row>): Row[] {
    return this.#local.peek(query);
  }
}

class LocalTaskWriter extends TaskWriter {
  readonly #local: LocalDatabase;

  constructor(database: LocalDatabase) {
    super(database.$extendTables<TaskTables>());
    this.#local = database;
  }

  protected async commit(batch: Entry[]): Promise<void> {
    const sound = batch.filter(({ refusal }) => !refusal);
    await writeOrRefuse(sound, (entries) => this.#write(entries), refusalOf);
    // A task's later events build on the one that was refused.
    for (const { task, refusal } of batch.filter((entry) => entry.refusal))
      for (const later of this.pending) if (later.task.key === task.key) later.refusal = refusal;
  }

  #write(entries: Entry[]): Promise<void> {
    const noted = entries.filter(({ event }) => event.type === 'noted');
    return this.#local.commit([
      ...this.statementsFor(entries),
      ...noted.flatMap(({ task }) => this.#keepDeleted(task)),
    ]);
  }

  /** A finished task can be deleted while a note to it is on its way, which would bring back its row. */
  #keepDeleted({ key }: Task): CompiledQuery[] {
    const tables = this.#local.$extendTables<TaskTables>();
    const firstEvent = tables
      .selectFrom('task_events')
      .select('task_key')
      .where('task_key', '=', key)
      .where('sequence', '=', 1);
    return [
      tables.deleteFrom('tasks').where('key', '=', key).where('key', 'not in', firstEvent).compile(),
      tables
        .deleteFrom('task_events')
        .where('task_key', '=', key)
        .where('task_key', 'not in', firstEvent)
        .compile(),
    ];
  }
}

function refusalOf({ id }: Task, cause: unknown): Error | undefined {
  if (!codeOf(cause)?.startsWith('SQLITE_CONSTRAINT')) return undefined;
  const reason = `A change to task ${id} conflicts with what is stored, and was not saved. Restart the agent.`;
  return new SkepError('storage-failed', reason, { cause });
}
