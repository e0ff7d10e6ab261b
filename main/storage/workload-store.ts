import { sql } from 'kysely';
import { PAUSED_STATES, type TaskEvent } from '../tasks/task.ts';
import type { Database } from './database.ts';
import { inStates } from './task-store.ts';
import type { TaskTables } from './task-tables.ts';

/** An event holds its whole result, which is too much to read for the time alone. */
const LARGEST_EVENT_BYTES = 2 ** 20;

export async function countPaused(database: Database, agentId: string): Promise<number> {
  const tasks = database.$extendTables<TaskTables>().selectFrom('tasks').where('agent_id', '=', agentId);
  const { count } = await inStates(tasks, [...PAUSED_STATES])
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .executeTakeFirstOrThrow();
  return Number(count);
}

/** How the agent's latest completed tasks started and ended, oldest first. */
export async function latestRuns(
  database: Database,
  agentId: string,
  limit: number,
): Promise<{ key: number; event: TaskEvent }[]> {
  const tables = database.$extendTables<TaskTables>();
  const latest = tables
    .selectFrom('tasks')
    .select('key')
    .where('agent_id', '=', agentId)
    .where('state', '=', 'completed')
    .orderBy('key', 'desc')
    .limit(limit);
  const rows = await tables
    .selectFrom('task_events')
    .select(['task_key', 'event'])
    .where('task_key', 'in', latest)
    .where('type', 'in', ['started', 'completed'])
    .where(sql<number>`octet_length(event)`, '<', LARGEST_EVENT_BYTES)
    .orderBy('task_key')
    .orderBy('sequence')
    .execute();
  return rows.map((row) => ({ key: row.task_key, event: JSON.parse(row.event) as TaskEvent }));
}
