// What another agent sends back, checked and folded into A2A 0.3 tasks.
import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { TASK_STATES, isSettled, type Part } from '../../tasks/task.ts';
import { metadataSchema, partSchema } from '../wire.ts';
import type { ArtifactUpdate, WireEvent, WireTask } from '../wire.ts';

const metadata = metadataSchema.optional();
const parts = z.array(partSchema).default([]);
const ids = { taskId: z.string(), contextId: z.string().default('') };
const messageSchema = z.object({
  kind: z.literal('message').default('message'),
  messageId: z.string().default(''),
  taskId: z.string().optional(),
  contextId: z.string().optional(),
  role: z.enum(['user', 'agent']).catch('agent'),
  parts,
  referenceTaskIds: z.array(z.string()).optional(),
  metadata,
});
const artifactSchema = z.object({
  artifactId: z.string().default(''),
  name: z.string().optional(),
  parts,
  metadata,
});
const statusSchema = z.object({
  state: z.enum([...TASK_STATES, 'unknown']).catch('unknown'),
  message: messageSchema.optional(),
  timestamp: z.string().optional(),
});
const replySchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('task'),
    id: z.string(),
    contextId: ids.contextId,
    status: statusSchema,
    history: z.array(messageSchema).optional(),
    artifacts: z.array(artifactSchema).optional(),
    metadata,
  }),
  z.object({ kind: z.literal('status-update'), ...ids, status: statusSchema, final: z.boolean() }),
  z.object({
    kind: z.literal('artifact-update'),
    ...ids,
    artifact: artifactSchema,
    append: z.boolean().default(false),
    lastChunk: z.boolean().default(false),
  }),
  messageSchema.extend({ kind: z.literal('message') }),
]);

/** An agent that answers with a bare message has, in effect, completed a task with it. */
export function readReply(reply: unknown): WireEvent {
  const parsed = replySchema.safeParse(reply);
  if (!parsed.success) {
    throw new SkepError(
      'bad-reply',
      `The agent's reply is not A2A: ${z.prettifyError(parsed.error).replace(/\s+/g, ' ')}.`,
    );
  }
  if (parsed.data.kind !== 'message') return parsed.data;
  const { messageId, taskId = messageId, contextId = '', parts } = parsed.data;
  return {
    kind: 'task',
    id: taskId,
    contextId,
    status: { state: 'completed' },
    artifacts: [{ artifactId: messageId, parts }],
  };
}

export function hasSettled({ status }: WireTask): boolean {
  return status.state === 'unknown' || isSettled(status.state);
}

/** Chunks of text join into one part, unless metadata such as a signature sets them apart. */
function joinParts(earlier: Part[], later: Part[]): Part[] {
  const [last, next] = [earlier.at(-1), later[0]];
  if (last?.kind !== 'text' || next?.kind !== 'text' || last.metadata || next.metadata)
    return [...earlier, ...later];
  return [...earlier.slice(0, -1), { kind: 'text', text: last.text + next.text }, ...later.slice(1)];
}

function withArtifact(task: WireTask, { artifact, append }: ArtifactUpdate): WireTask {
  const artifacts = task.artifacts ?? [];
  const index = artifacts.findIndex((each) => each.artifactId === artifact.artifactId);
  const earlier = artifacts[index];
  if (!earlier) return { ...task, artifacts: [...artifacts, artifact] };
  const merged = append
    ? { ...earlier, ...artifact, parts: joinParts(earlier.parts, artifact.parts) }
    : artifact;
  return { ...task, artifacts: artifacts.with(index, merged) };
}

export function fold(task: WireTask | undefined, event: WireEvent): WireTask {
  if (event.kind === 'task') return event;
  const known = task ?? {
    kind: 'task',
    id: event.taskId,
    contextId: event.contextId,
    status: { state: 'working' },
  };
  return event.kind === 'status-update' ? { ...known, status: event.status } : withArtifact(known, event);
}
