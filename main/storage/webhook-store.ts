import type { Database } from './database.ts';

interface Row {
  task_key: number;
  id: string;
  agent_id: string;
  caller_id: string;
  task_id: string;
  dialect: string;
  config: string;
  cursor: number;
  sent: number;
  finished: number;
}

/** The task's events are the outbox. A webhook stores only how far through them it has come. */
export interface WebhookProgress {
  /** The last event that has been dealt with. */
  cursor: number;
  /** How many notifications that took. */
  sent: number;
  finished: boolean;
}

export interface StoredWebhook<Config> extends WebhookProgress {
  taskKey: number;
  callerId: string;
  taskId: string;
  dialect: string;
  config: Config;
}

export interface ConfigCodec<Config> {
  write(config: Config): Promise<string>;
  /** A row that gives nothing is passed over, and kept. */
  read(text: string): Promise<Config | undefined>;
}

/** One agent's webhooks. */
export class WebhookStore<Config extends { id: string }> {
  readonly #tables;
  readonly #agentId: string;
  readonly #codec: ConfigCodec<Config>;

  constructor(database: Database, agentId: string, codec: ConfigCodec<Config>) {
    this.#tables = database.$extendTables<{ webhooks: Row }>();
    this.#agentId = agentId;
    this.#codec = codec;
  }

  /** Under an id that is in use, this changes the target and keeps the progress. */
  async put({
    taskKey,
    callerId,
    taskId,
    dialect,
    config,
    cursor,
    sent,
    finished,
  }: StoredWebhook<Config>): Promise<void> {
    const target = { dialect, config: await this.#codec.write(config) };
    const owner = { task_key: taskKey, agent_id: this.#agentId, caller_id: callerId, task_id: taskId };
    await this.#tables
      .insertInto('webhooks')
      .values({ ...owner, ...target, id: config.id, cursor, sent, finished: Number(finished) })
      .onConflict((conflict) => conflict.columns(['task_key', 'id']).doUpdateSet(target))
      .execute();
  }

  async advance(taskKey: number, id: string, { cursor, sent, finished }: WebhookProgress): Promise<void> {
    await this.#tables
      .updateTable('webhooks')
      .set({ cursor, sent, finished: Number(finished) })
      .where('task_key', '=', taskKey)
      .where('id', '=', id)
      .execute();
  }

  async remove(taskKey: number, id: string): Promise<void> {
    await this.#tables.deleteFrom('webhooks').where('task_key', '=', taskKey).where('id', '=', id).execute();
  }

  async ofTask(taskKey: number): Promise<StoredWebhook<Config>[]> {
    const rows = await this.#tables
      .selectFrom('webhooks')
      .selectAll()
      .where('task_key', '=', taskKey)
      .where('agent_id', '=', this.#agentId)
      .orderBy('id')
      .execute();
    const webhooks: StoredWebhook<Config>[] = [];
    for (const row of rows) {
      const config = await this.#codec.read(row.config);
      if (config) webhooks.push(fromRow(row, config));
    }
    return webhooks;
  }

  /** The keys of the tasks that have a webhook with more to hear. */
  async unfinished(): Promise<number[]> {
    const rows = await this.#tables
      .selectFrom('webhooks')
      .select('task_key')
      .where('agent_id', '=', this.#agentId)
      .where('finished', '=', 0)
      .execute();
    return rows.map((row) => Number(row.task_key));
  }
}

function fromRow<Config>(row: Row, config: Config): StoredWebhook<Config> {
  return {
    taskKey: Number(row.task_key),
    callerId: row.caller_id,
    taskId: row.task_id,
    dialect: row.dialect,
    config,
    cursor: row.cursor,
    sent: row.sent,
    finished: row.finished === 1,
  };
}
