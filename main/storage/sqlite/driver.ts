import { CompiledQuery, type DatabaseConnection, type Driver, type QueryResult } from 'kysely';
import { Connection, type Statement } from './connection.ts';
import { SqliteThread } from './thread.ts';

/** Kysely's way to the database thread, and a second connection on this thread that only reads. */
export class ThreadDriver implements Driver, DatabaseConnection {
  readonly thread: SqliteThread;
  readonly #file: string;
  #reader?: Connection;

  constructor(file: string) {
    this.#file = file;
    this.thread = new SqliteThread(file);
  }

  get reader(): Connection {
    return (this.#reader ??= new Connection(this.#file, { readonly: true }));
  }

  async init(): Promise<void> {}

  acquireConnection(): Promise<DatabaseConnection> {
    return Promise.resolve(this);
  }

  async releaseConnection(): Promise<void> {}

  executeQuery<Row>(query: Statement): Promise<QueryResult<Row>> {
    return this.thread.execute(query);
  }

  // eslint-disable-next-line @typescript-eslint/require-await -- Kysely asks for an asynchronous iterator.
  async *streamQuery<Row>(query: Statement): AsyncIterableIterator<QueryResult<Row>> {
    for (const row of this.reader.iterate<Row>(query)) yield { rows: [row] };
  }

  async beginTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw('begin'));
  }

  async commitTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw('commit'));
  }

  async rollbackTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw('rollback'));
  }

  /** The writer closes last, as only it can fold the journal back into the file. */
  destroy(): Promise<void> {
    this.#reader?.close();
    return this.thread.close();
  }
}
