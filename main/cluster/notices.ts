import { sql, type Kysely } from 'kysely';
import type { Db } from 'pg-boss';
import { SkepError } from '../base/errors.ts';
import { Listeners } from '../base/listeners.ts';
import type { Topic } from '../base/other-hosts.ts';
import type { TaskMark } from '../storage/shared-task-store.ts';
import { inStatements } from '../storage/statements.ts';
import type { TaskTables } from '../storage/task-tables.ts';
import type { Committed } from '../tasks/store.ts';

/** The triggers of the sharing migration use it too. */
const CHANNEL = 'skep';
/** A notification holds 8,000 bytes. */
const MARKS_PER_NOTICE = 80;

export interface TaskNotice {
  agentId: string;
  marks: TaskMark[];
  /** More than progress happened: a task joined the queue, started or left it. */
  queueChanged: boolean;
}

type Notice = { host: string; topic: Topic; id: string } | TaskNotice;

/** What hosts tell each other, over LISTEN and NOTIFY. A notice arrives once its transaction has committed. */
export class Notices {
  /** From every host, this one included. */
  readonly tasks = new Listeners<[TaskNotice]>();
  /** From other hosts. */
  readonly rows = new Listeners<[topic: Topic, id: string]>();
  /** The connection is back, and notices may have been missed. */
  readonly resumed = new Listeners<[]>();

  /** pg-boss's listener checks its connection and reconnects by itself. */
  async listen(connections: Db, hostId: string): Promise<AsyncDisposable> {
    const hear = (payload: string): void => {
      const notice = JSON.parse(payload) as Notice;
      if ('marks' in notice) this.tasks.notify(notice);
      else if (notice.host !== hostId) this.rows.notify(notice.topic, notice.id);
    };
    const handle = await connections.listen?.(CHANNEL, hear, () => this.resumed.notify());
    if (!handle) throw new SkepError('no-listen', 'This release of pg-boss cannot listen. Reinstall Skep.');
    return { [Symbol.asyncDispose]: () => handle.close() };
  }
}

export async function announceTasks(transaction: Kysely<TaskTables>, changes: Committed[]): Promise<void> {
  const notices = [...Map.groupBy(changes, ({ task }) => task.agentId)].flatMap(([agentId, own]) => {
    const latest = new Map(own.map(({ task: { key, sequence, state } }) => [key, { key, sequence, state }]));
    const queueChanged = own.some(({ event }) => event.type !== 'updated' && event.type !== 'noted');
    return [...inStatements([...latest.values()], MARKS_PER_NOTICE)].map((marks) =>
      JSON.stringify({ agentId, marks, queueChanged } satisfies TaskNotice),
    );
  });
  await sql`select pg_notify(${CHANNEL}, notice) from unnest(${notices}::text[]) as notice`.execute(
    transaction,
  );
}
