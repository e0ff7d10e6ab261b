import type { Recent } from './templates.ts';

/** More than this would freeze the page, and no one reads it there. */
const SHOWN_CHARACTERS = 200_000;

interface TaskLike {
  id?: string;
  contextId?: string;
  context_id?: string;
  status?: unknown;
  task?: TaskLike;
}

export interface RpcReply {
  result?: TaskLike | null;
  error?: { code?: number; message?: string };
}

function parse(text: string): RpcReply[] {
  try {
    return [(JSON.parse(text) as RpcReply | null) ?? {}];
  } catch {
    return [];
  }
}

/** The one JSON value of a reply, or each event of a stream. */
export function repliesIn(body: string): RpcReply[] {
  const events = [...body.matchAll(/^data: ?([^\n]*)/gm)];
  return events.length > 0 ? events.flatMap(([, data = '']) => parse(data)) : parse(body);
}

export function recentIn(body: string): Recent | undefined {
  const result = repliesIn(body)[0]?.result;
  const task = result?.task ?? result;
  return task?.status && task.id
    ? { taskId: task.id, contextId: task.contextId ?? task.context_id ?? '' }
    : undefined;
}

export function indented(body: string): string {
  if (body.length > SHOWN_CHARACTERS) return `${body.slice(0, SHOWN_CHARACTERS)}…`;
  return (
    repliesIn(body)
      .map((reply) => JSON.stringify(reply, null, 2))
      .join('\n\n') || body
  );
}
