import { sql, type Generated, type Kysely } from 'kysely';
import type { LogLevel } from '../base/log.ts';
import type { Database } from './database.ts';
import { bulkInsert } from './statements.ts';

export interface LogLine {
  id: number;
  /** An agent's id, or `host`. */
  source: string;
  at: number;
  level: LogLevel;
  text: string;
}

export interface LogQuery {
  source?: string;
  levels?: LogLevel[];
  search?: string;
  after?: number;
  before?: number;
  limit: number;
}

type LogTables = { logs: Omit<LogLine, 'id'> & { id: Generated<number> } };

export class LogStore {
  readonly #database: Kysely<LogTables>;
  readonly #insert = bulkInsert((rows: Omit<LogLine, 'id'>[]) =>
    this.#database.insertInto('logs').values(rows),
  );

  constructor(database: Database) {
    this.#database = database.$extendTables<LogTables>();
  }

  append(lines: Omit<LogLine, 'id'>[]): Promise<void> {
    return this.#database.transaction().execute(async (transaction) => {
      for (const statement of this.#insert(lines)) await transaction.executeQuery(statement);
    });
  }

  /** The newest `limit` lines that match (with `after`, the oldest), in the order they were written. */
  async read({ source, levels, search, after, before, limit }: LogQuery): Promise<LogLine[]> {
    let query = this.#database.selectFrom('logs').selectAll().limit(limit);
    if (source !== undefined) query = query.where('source', '=', source);
    if (levels?.length === 0) return [];
    if (levels) query = query.where('level', 'in', levels);
    if (search) query = query.where(sql<boolean>`replace(lower(text), lower(${search}), '') != lower(text)`);
    if (before !== undefined) query = query.where('id', '<', before);
    if (after !== undefined) return query.where('id', '>', after).orderBy('id').execute();
    return (await query.orderBy('id', 'desc').execute()).reverse();
  }

  async keepNewest(source: string, count: number): Promise<void> {
    const own = this.#database.selectFrom('logs').select('id').where('source', '=', source);
    await this.#database
      .deleteFrom('logs')
      .where('source', '=', source)
      .where('id', '<=', own.orderBy('id', 'desc').limit(1).offset(count))
      .execute();
  }

  /** Reads the size of every line of `source`, so it costs more than `keepNewest`. */
  async keepNewestBytes(source: string, bytes: number): Promise<void> {
    const sizes = this.#database
      .selectFrom('logs')
      .select(['id', sql<number>`sum(octet_length(text)) over (order by id desc)`.as('total')])
      .where('source', '=', source);
    const newestPast = this.#database
      .selectFrom(sizes.as('sizes'))
      .select(({ fn }) => fn.max('id').as('id'))
      .where('total', '>', bytes);
    await this.#database
      .deleteFrom('logs')
      .where('source', '=', source)
      .where('id', '<=', newestPast)
      .execute();
  }
}
