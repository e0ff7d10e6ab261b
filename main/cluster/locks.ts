import { sql } from 'kysely';
import type pg from 'pg';
import { coalesce } from '../base/coalesce.ts';
import type { Duty } from '../base/other-hosts.ts';
import type { Database } from '../storage/database.ts';

/** Runs `work` while no other host does so under the same name. */
export function exclusively<Result>(
  database: Database,
  name: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return database.transaction().execute(async (transaction) => {
    await sql`select pg_advisory_xact_lock(hashtextextended(${`skep ${name}`}, 0))`.execute(transaction);
    return work();
  });
}

/** Work that one host does for all. It goes to whoever holds its advisory lock, which ends with the connection. */
export class Duties implements AsyncDisposable {
  readonly #pool: pg.Pool;
  readonly #report: (error: unknown) => void;
  readonly #wanted = new Map<string, Duty>();
  readonly #held = new Map<string, Duty>();
  #session?: pg.PoolClient;

  /** Takes up the duties that are free, and lays down those that are no longer wanted. */
  readonly review = coalesce(() =>
    this.#review().catch((error) => {
      this.#report(error);
      return this.#dropAll();
    }),
  );

  constructor(pool: pg.Pool, report: (error: unknown) => void) {
    this.#pool = pool;
    this.#report = report;
  }

  share(name: string, duty: Duty): AsyncDisposable {
    this.#wanted.set(name, duty);
    void this.review();
    return {
      [Symbol.asyncDispose]: () => {
        this.#wanted.delete(name);
        return this.review();
      },
    };
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.#wanted.clear();
    return this.review();
  }

  async #review(): Promise<void> {
    if (this.#wanted.size === 0) return this.#dropAll();
    const session = (this.#session ??= await this.#pool.connect());
    const ask = async (
      action: 'pg_try_advisory_lock' | 'pg_advisory_unlock',
      name: string,
    ): Promise<boolean> => {
      const text = `select ${action}(hashtextextended($1, 0)) as done`;
      return (await session.query<{ done: boolean }>(text, [`skep duty ${name}`])).rows[0]?.done === true;
    };
    // Fails if the connection has gone, and the locks with it.
    await session.query('select 1');
    for (const [name, duty] of this.#held) {
      if (this.#wanted.get(name) === duty) continue;
      this.#held.delete(name);
      await duty.stop();
      await ask('pg_advisory_unlock', name);
    }
    for (const [name, duty] of this.#wanted) {
      if (this.#held.has(name) || !(await ask('pg_try_advisory_lock', name))) continue;
      this.#held.set(name, duty);
      await duty.start();
    }
  }

  async #dropAll(): Promise<void> {
    const duties = [...this.#held.values()];
    this.#held.clear();
    await Promise.allSettled(duties.map((duty) => duty.stop()));
    this.#session?.release(true);
    this.#session = undefined;
  }
}
