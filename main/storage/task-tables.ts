import type { Kysely } from 'kysely';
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
  task_messages: { message_id: string; task_key: number };
  task_search: { rowid: number | bigint; text: string };
};

export type TaskDatabase = Kysely<TaskTables>;
