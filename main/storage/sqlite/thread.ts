import { Worker } from 'node:worker_threads';
import { markAsAbortedTransactionErrorOrThrow, type QueryResult } from 'kysely';
import { entryPath } from '../../base/package-path.ts';
import type { Statement } from './connection.ts';

export type Request = { execute: Statement } | { commit: Statement[] } | { close: true };
/** An error loses its `code` between threads, so it crosses as plain data. */
export type Answer =
  { result: QueryResult<unknown> } | { fault: { message: string; code?: string; rolledBack: boolean } };

/** SQLite on a thread of its own, so that neither a disk sync nor a long query holds up the event loop. */
export class SqliteThread {
  readonly #worker: Worker;
  readonly #waiting: PromiseWithResolvers<Answer>[] = [];
  #ended?: Error;

  constructor(file: string) {
    this.#worker = new Worker(entryPath('storage/sqlite/thread'), {
      workerData: file,
      // A program that uses the SDK may have been started with loaders, which are not for this thread.
      execArgv: [],
    });
    this.#worker.on('message', (answer: Answer) => {
      this.#waiting.shift()?.resolve(answer);
      if (this.#waiting.length === 0) this.#worker.unref();
    });
    this.#worker.on('error', (error: Error) => this.#end(error));
    this.#worker.on('exit', () => this.#end(new Error('the database is closed')));
  }

  execute<Row>({ sql, parameters }: Statement): Promise<QueryResult<Row>> {
    return this.#ask({ execute: { sql, parameters } }) as Promise<QueryResult<Row>>;
  }

  async commit(statements: Statement[]): Promise<void> {
    await this.#ask({ commit: statements.map(({ sql, parameters }) => ({ sql, parameters })) });
  }

  async close(): Promise<void> {
    try {
      await this.#ask({ close: true });
    } finally {
      await this.#worker.terminate();
    }
  }

  async #ask(request: Request): Promise<QueryResult<unknown>> {
    if (this.#ended) throw this.#ended;
    this.#worker.postMessage(request);
    const waiter = Promise.withResolvers<Answer>();
    // Only an unanswered request keeps the process alive.
    if (this.#waiting.push(waiter) === 1) this.#worker.ref();
    const answer = await waiter.promise;
    if ('result' in answer) return answer.result;
    const { message, code, rolledBack } = answer.fault;
    const error = Object.assign(new Error(message), { code });
    if (rolledBack) markAsAbortedTransactionErrorOrThrow(error);
    throw error;
  }

  #end(reason: Error): void {
    this.#ended ??= reason;
    for (const waiter of this.#waiting.splice(0)) waiter.reject(this.#ended);
  }
}
