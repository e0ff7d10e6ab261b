import type { Kysely } from 'kysely';
import type { Client, Permissions, Scope } from '../identity/caller.ts';
import type { Database } from './database.ts';

/** Expired rows stay this long: a token can then be called expired, and a clock set back revives no request. */
const EXPIRED_ROW_MS = 24 * 60 * 60_000;

export interface CallerRecord extends Client {
  secretHash: string | null;
  createdAt: number;
  revokedAt: number | null;
}

interface TokenRecord {
  hash: string;
  clientId: string;
  scopes: Scope[];
  expiresAt: number;
}

export interface LiveTokens {
  count: number;
  /** When the last of them ends. */
  expiresAt: number | null;
}

interface CallerRow {
  id: string;
  name: string;
  public_key: string | null;
  secret_hash: string | null;
  permissions: string;
  created_at: number;
  revoked_at: number | null;
}

type Tables = {
  callers: CallerRow;
  tokens: { hash: string; client_id: string; scopes: string; expires_at: number };
  used_requests: { hash: string; expires_at: number };
};

function toRow({ scopes, agentIds, requestsPerMinute, ...caller }: CallerRecord): CallerRow {
  return {
    id: caller.id,
    name: caller.name,
    public_key: caller.publicKey,
    secret_hash: caller.secretHash,
    permissions: JSON.stringify({ scopes, agentIds, requestsPerMinute }),
    created_at: caller.createdAt,
    revoked_at: caller.revokedAt,
  };
}

function fromRow(row: CallerRow): CallerRecord {
  return {
    id: row.id,
    name: row.name,
    publicKey: row.public_key,
    secretHash: row.secret_hash,
    ...(JSON.parse(row.permissions) as Permissions),
    createdAt: row.created_at,
    revokedAt: row.revoked_at,
  };
}

export class AccessStore {
  readonly #tables: Kysely<Tables>;

  constructor(database: Database) {
    this.#tables = database.$extendTables<Tables>();
  }

  /** Removed callers too. */
  async caller(id: string): Promise<CallerRecord | undefined> {
    const row = await this.#tables.selectFrom('callers').selectAll().where('id', '=', id).executeTakeFirst();
    return row && fromRow(row);
  }

  async admittedCallers(): Promise<CallerRecord[]> {
    const query = this.#tables.selectFrom('callers').selectAll().where('revoked_at', 'is', null);
    return (await query.orderBy('created_at').execute()).map(fromRow);
  }

  async updateCaller(caller: CallerRecord): Promise<void> {
    await this.#tables.updateTable('callers').set(toRow(caller)).where('id', '=', caller.id).execute();
  }

  async putCallerWithoutTokens(caller: CallerRecord): Promise<void> {
    const row = toRow(caller);
    await this.#tables.transaction().execute(async (transaction) => {
      await transaction.deleteFrom('tokens').where('client_id', '=', caller.id).execute();
      await transaction
        .insertInto('callers')
        .values(row)
        .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
        .execute();
    });
  }

  async addToken({ hash, clientId, scopes, expiresAt }: TokenRecord): Promise<void> {
    await this.#sweep('tokens');
    await this.#tables
      .insertInto('tokens')
      .values({ hash, client_id: clientId, scopes: JSON.stringify(scopes), expires_at: expiresAt })
      .execute();
  }

  async token(hash: string): Promise<TokenRecord | undefined> {
    const row = await this.#tables
      .selectFrom('tokens')
      .selectAll()
      .where('hash', '=', hash)
      .executeTakeFirst();
    return (
      row && {
        hash,
        clientId: row.client_id,
        scopes: JSON.parse(row.scopes) as Scope[],
        expiresAt: row.expires_at,
      }
    );
  }

  /** By client id. */
  async liveTokens(): Promise<Map<string, LiveTokens>> {
    const rows = await this.#tables
      .selectFrom('tokens')
      .select(({ fn }) => [
        'client_id',
        fn.countAll<number>().as('count'),
        fn.max('expires_at').as('expiresAt'),
      ])
      .where('expires_at', '>', Date.now())
      .groupBy('client_id')
      .execute();
    return new Map(rows.map(({ client_id, ...tokens }) => [client_id, tokens]));
  }

  /** True the first time only. */
  async claimRequest(hash: string, expiresAt: number): Promise<boolean> {
    await this.#sweep('used_requests');
    const { numInsertedOrUpdatedRows } = await this.#tables
      .insertInto('used_requests')
      .values({ hash, expires_at: expiresAt })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    return numInsertedOrUpdatedRows === 1n;
  }

  async #sweep(table: 'tokens' | 'used_requests'): Promise<void> {
    await this.#tables
      .deleteFrom(table)
      .where('expires_at', '<', Date.now() - EXPIRED_ROW_MS)
      .execute();
  }
}
