import { setTimeout as sleep } from 'node:timers/promises';
import type { CompiledQuery } from 'kysely';
import { z } from 'zod';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import type { Committed } from '../tasks/store.ts';
import type { Task, TaskEvent } from '../tasks/task.ts';
import { setting } from './settings-store.ts';
import { bulkInsert } from './statements.ts';
import { messageDigest, type TaskDatabase, type TaskRow, type TaskTables } from './task-tables.ts';

const PREVIEW_CHARS = 160;
const RETRY_MS = 500;

export interface Entry extends Committed, PromiseWithResolvers<Committed> {
  json: string;
  /** A commit that held it has failed, perhaps only in reporting its success. */
  inDoubt?: boolean;
  /** Why it was left out of a commit that went ahead. */
  refusal?: Error;
}

/** Gathers events while one commit is under way and makes them the next, so many tasks share one disk sync. */
export abstract class TaskWriter {
  protected readonly statementsFor: (batch: Entry[]) => CompiledQuery[];
  readonly #database: TaskDatabase;
  #pending: Entry[] = [];
  #draining?: Promise<void>;
  #fault?: SkepError;
  #givingUp = false;
  #lastEventAt = 0;

  constructor(database: TaskDatabase) {
    this.#database = database;
    this.statementsFor = batchStatements(database);
  }

  /** How long no task has changed. */
  get quietMs(): number {
    return Math.abs(Date.now() - this.#lastEventAt);
  }

  append(task: Task, event: TaskEvent): Promise<Committed> {
    const entry = { task, event, json: JSON.stringify(event), ...Promise.withResolvers<Committed>() };
    this.#pending.push(entry);
    this.#lastEventAt = event.at;
    this.#draining ??= this.#drain();
    return entry.promise;
  }

  /** Rejects while commits fail. With nothing waiting to be saved, only a trial shows that they work again. */
  async check(): Promise<void> {
    if (!this.#fault) return;
    if (this.#draining) throw this.#fault;
    const fault = this.#fault;
    await setting(this.#database.$pickTables<never>(), 'last-storage-trial', z.number())
      .set(Date.now())
      .catch(() => Promise.reject(fault));
    this.#fault = undefined;
  }

  /** From now on a failed commit is not tried again, so that shutting down cannot hang on it. */
  stopRetrying(): void {
    this.#givingUp = true;
  }

  async idle(): Promise<void> {
    await this.#draining;
  }

  protected abstract commit(batch: Entry[]): Promise<void>;

  /** What the next commit will hold. */
  protected get pending(): readonly Entry[] {
    return this.#pending;
  }

  async #drain(): Promise<void> {
    await new Promise((resolve) => process.nextTick(resolve));
    while (this.#pending.length > 0) {
      const batch = this.#pending;
      this.#pending = [];
      try {
        await this.commit(batch);
        this.#fault = undefined;
        for (const entry of batch) {
          if (entry.refusal) entry.reject(entry.refusal);
          else entry.resolve(entry);
        }
      } catch (error) {
        this.#setBack(batch, error);
        if (this.#pending.length > 0) await sleep(RETRY_MS);
      }
    }
    this.#draining = undefined;
  }

  /** New tasks are refused. Acknowledged ones keep their events, results above all, until the disk recovers. */
  #setBack(batch: Entry[], cause: unknown): void {
    const remedy = codeOf(cause)?.startsWith('SQLITE_CORRUPT')
      ? 'Restore a backup'
      : "Check the data folder's free space and permissions";
    const reason = `Tasks cannot be saved: ${messageOf(cause)}. ${remedy}.`;
    this.#fault = cause instanceof SkepError ? cause : new SkepError('storage-failed', reason, { cause });
    for (const entry of batch) entry.inDoubt = true;
    const entries = [...batch, ...this.#pending];
    const unborn = new Set(entries.filter(({ event }) => event.sequence === 1).map(({ task }) => task.key));
    this.#pending = [];
    for (const entry of entries) {
      if (this.#givingUp || unborn.has(entry.task.key)) entry.reject(this.#fault);
      else this.#pending.push(entry);
    }
  }
}

/**
 * Writes a batch, and task by task if the database blames a row, so that one task's fault fails no other.
 * `refusalOf` returns nothing for an error that is not a row's fault.
 */
export async function writeOrRefuse(
  batch: Entry[],
  write: (entries: Entry[]) => Promise<void>,
  refusalOf: (task: Task, error: unknown) => Error | undefined,
): Promise<void> {
  try {
    await write(batch);
  } catch (error) {
    const refusal = batch[0] && refusalOf(batch[0].task, error);
    if (!refusal) throw error;
    const tasks = Map.groupBy(batch, ({ task }) => task.key);
    if (tasks.size > 1) for (const entries of tasks.values()) await writeOrRefuse(entries, write, refusalOf);
    else for (const entry of batch) entry.refusal = refusal;
  }
}

function batchStatements(database: TaskDatabase): (batch: Entry[]) => CompiledQuery[] {
  const saveTasks = bulkInsert((rows: TaskRow[]) =>
    database
      .insertInto('tasks')
      .values(rows)
      .onConflict((conflict) =>
        conflict.column('key').doUpdateSet((row) => ({
          state: row.ref('excluded.state'),
          sequence: row.ref('excluded.sequence'),
          searchable: row.ref('excluded.searchable'),
          updated_at: row.ref('excluded.updated_at'),
        })),
      ),
  );
  const addEvents = bulkInsert((rows: TaskTables['task_events'][]) =>
    database.insertInto('task_events').values(rows),
  );
  const addMessages = bulkInsert((rows: TaskTables['task_messages'][]) =>
    database.insertInto('task_messages').values(rows),
  );

  return (batch) => [
    ...saveTasks([...new Map(batch.map(({ task }) => [task.key, task])).values()].map(rowOf)),
    ...addEvents(
      batch.map(({ task, event: { sequence, type }, json }) => ({
        task_key: task.key,
        sequence,
        type,
        event: json,
      })),
    ),
    ...addMessages(
      batch.flatMap(({ task, event }) =>
        event.type === 'submitted'
          ? { digest: messageDigest(task, event.message.messageId), task_key: task.key }
          : [],
      ),
    ),
  ];
}

function rowOf(task: Task): TaskRow {
  return {
    key: task.key,
    agent_id: task.agentId,
    caller_id: task.callerId,
    id: task.id,
    context_id: task.contextId,
    state: task.state,
    sequence: task.sequence,
    preview: previewOf(task),
    searchable: 0,
    created_at: task.createdAt,
    updated_at: task.updatedAt,
  };
}

function previewOf({ history }: Task): string {
  const parts = history[0]?.parts ?? [];
  const text = parts.find((part) => part.kind === 'text')?.text;
  const fileName = parts.find((part) => part.kind === 'file')?.file.name;
  return (text || fileName || '').slice(0, PREVIEW_CHARS).toWellFormed();
}
