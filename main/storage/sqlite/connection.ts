import Sqlite from 'better-sqlite3';
import type { QueryResult } from 'kysely';
import { LRUCache } from 'lru-cache';

export interface Statement {
  sql: string;
  parameters: readonly unknown[];
}

/** A connection that blocks its thread, and prepares each statement once. */
export class Connection {
  readonly #sqlite: Sqlite.Database;
  readonly #prepared = new LRUCache<string, Sqlite.Statement>({
    max: 300,
    memoMethod: (sql) => this.#sqlite.prepare(sql),
  });

  constructor(file: string, options?: Sqlite.Options) {
    this.#sqlite = new Sqlite(file, options);
  }

  get inTransaction(): boolean {
    return this.#sqlite.inTransaction;
  }

  execute<Row>({ sql, parameters }: Statement): QueryResult<Row> {
    const statement = this.#prepared.memo(sql);
    if (statement.reader) return { rows: statement.all(parameters) as Row[] };
    return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
  }

  commit(statements: Statement[]): void {
    this.#sqlite.transaction(() => statements.forEach((statement) => this.execute(statement)))();
  }

  iterate<Row>({ sql, parameters }: Statement): Iterable<Row> {
    return this.#sqlite.prepare<unknown[], Row>(sql).iterate(parameters);
  }

  close(): void {
    this.#sqlite.close();
  }
}
