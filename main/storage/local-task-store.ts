import type { CompiledQuery } from 'kysely';
import type { LocalDatabase } from './database.ts';
import { SqlTaskStore } from './task-store.ts';
import type { TaskTables } from './task-tables.ts';
import { TaskWriter, type Entry } from './task-writer.ts';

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

  protected commit(batch: Entry[]): Promise<void> {
    return this.#local.commit(this.statementsFor(batch));
  }
}
