import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import type { Database } from './database.ts';

/** A query waits this long for a server that has gone, so that work under way outlives a restart. */
const PATIENCE_MS = 20_000;
const RECONNECT_MS = 250;
const CONNECT_TIMEOUT_MS = 10_000;
/** SQLSTATEs of a lost connection and of a server that is stopping or starting. */
const SERVER_AWAY = /^(08...|57P0.)$/;

/** PostgreSQL's text holds no NUL. A noncharacter stands in for it, and for itself, so nothing is lost. */
const escape = (text: string): string => text.replaceAll('\uffff', '\uffff1').replaceAll('\0', '\uffff0');
const unescape = (text: string): string => text.replaceAll('\uffff0', '\0').replaceAll('\uffff1', '\uffff');

/** Values then read as they do from SQLite. Every number that Skep stores is below 2^53. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);
types.setTypeParser(pg.types.builtins.TEXT, unescape);

/** Connections to one PostgreSQL database. */
export class Postgres implements AsyncDisposable {
  /** The URL without its credentials, for messages. */
  readonly place: string;
  readonly pool: pg.Pool;
  readonly database: Database;
  /** Off until the first answer, and again while closing: then a missing server is reported at once. */
  patient = false;

  /** Triggers name `hostId` as the source of the changes that are made through these connections. */
  constructor(url: string, hostId: string) {
    this.place = placeOf(url);
    this.pool = new pg.Pool({
      connectionString: url,
      application_name: 'skep',
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
      types,
      // With keepalives, the server frees the locks of a host whose machine has died.
      // eslint-disable-next-line @typescript-eslint/no-misused-promises -- pg awaits it, whatever its types say.
      onConnect: (client) =>
        client.query(
          `set skep.host = ${pg.escapeLiteral(hostId)};
           set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 3; set tcp_keepalives_count = 3`,
        ),
    });
    // A broken connection leaves the pool by itself, and the query that it carried reports the failure.
    const ignore = (): void => undefined;
    this.pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
    const pool = { connect: () => this.#connect(), end: () => Promise.resolve(), options: this.pool.options };
    this.database = new Kysely({ dialect: new PostgresDialect({ pool }) });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.pool.end();
  }

  async #connect(): Promise<PostgresPoolClient> {
    const deadline = performance.now() + PATIENCE_MS;
    for (; ; await sleep(RECONNECT_MS)) {
      try {
        return adapt(await this.pool.connect());
      } catch (error) {
        if (!this.patient || performance.now() > deadline) throw unavailable(error);
      }
    }
  }
}

function adapt(client: pg.PoolClient): PostgresPoolClient {
  let broken = false;
  async function query(text: string, parameters: readonly unknown[]): Promise<unknown> {
    const values = parameters.map((value) => (typeof value === 'string' ? escape(value) : value));
    try {
      return await client.query(text, values);
    } catch (error) {
      if (error instanceof pg.DatabaseError && !SERVER_AWAY.test(codeOf(error) ?? '')) throw error;
      broken = true;
      throw unavailable(error);
    }
  }
  return { query: query as PostgresPoolClient['query'], release: () => client.release(broken) };
}

/** Callers of an agent see this message, so the server's name and words stay in its cause. */
export function unavailable(cause: unknown): SkepError {
  return new SkepError('storage-failed', 'The database does not answer. Try again shortly.', { cause });
}

export function unusable(place: string, error: unknown): unknown {
  if (error instanceof SkepError && error.code !== 'storage-failed') return error;
  const cause = error instanceof SkepError ? error.cause : error;
  return new SkepError(
    'database-unusable',
    `Cannot use ${place}: ${messageOf(cause) || codeOf(cause)}. Check that the server runs, and the URL's database, user and password.`,
    { cause },
  );
}

function placeOf(url: string): string {
  const parsed = URL.parse(url);
  if (parsed && /^postgres(ql)?:$/.test(parsed.protocol))
    return `postgres://${parsed.host}${parsed.pathname}`;
  throw new SkepError(
    'database-url',
    'The database must be a PostgreSQL URL. Write it as postgres://user:password@server:5432/name.',
  );
}
