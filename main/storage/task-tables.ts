import { hash } from 'node:crypto';
import type { Kysely } from 'kysely';
import type { Scope } from '../tasks/store.ts';
import type { TaskEvent, TaskState } from '../tasks/task.ts';

export interface TaskRow {
  key: number;
  agent_id: string;
  caller_id: string;
  id: string;
  context_id: string;
  state: TaskState;
  sequence: number;
  /** The start of the first message, for lists. */
  preview: string;
  /** 0 while the search index has not seen the task's latest text. */
  searchable: 0 | 1;
  created_at: number;
  updated_at: number;
}

export type TaskTables = {
  tasks: TaskRow;
  task_events: { task_key: number; sequence: number; type: TaskEvent['type']; event: string };
  task_messages: { digest: string; task_key: number };
  task_search: { rowid: number | bigint; text: string };
};

export type TaskDatabase = Kysely<TaskTables>;

/** A message id counts only for its agent and caller. 132 bits of their digest keep the index small. */
export function messageDigest({ agentId, callerId }: Scope, messageId: string): string {
  return hash('sha256', JSON.stringify([agentId, callerId, messageId]), 'base64url').slice(0, 22);
}
