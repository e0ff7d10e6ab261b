import { z } from 'zod';
import { toWireTask } from '../../a2a/wire.ts';
import { SkepError } from '../../base/errors.ts';
import { TASK_STATES, type Task } from '../../tasks/task.ts';
import type { Host } from '../host.ts';
import { verifyStoredResult } from '../identity-holders.ts';
import { procedure, router } from './trpc.ts';

const taskKey = z.object({ key: z.int() });

async function taskOf(host: Host, key: number): Promise<Task> {
  const task = await host.taskStore.findByKey(key);
  if (!task) throw new SkepError('task-not-found', 'That task no longer exists.');
  return task;
}

export const tasksRouter = router({
  list: procedure
    .input(
      z.object({
        /** An agent's id or name. */
        agentId: z.string().optional(),
        callerId: z.string().optional(),
        contextId: z.string().optional(),
        states: z.array(z.enum(TASK_STATES)).optional(),
        search: z.string().max(500).optional(),
        cursor: z.int().nullish(),
        limit: z.int().min(1).max(10_000).default(100),
      }),
    )
    .query(async ({ ctx: { host }, input: { agentId, cursor, ...search } }) => {
      const found = await host.taskIndex.list({
        ...search,
        agentId: agentId && host.agents.get(agentId).id,
        before: cursor ?? undefined,
      });
      return {
        tasks: found.map((task) => ({ ...task, agent: host.agents.find(task.agentId)?.record.name ?? '' })),
        nextCursor: found.length === search.limit ? found.at(-1)?.key : undefined,
      };
    }),

  /** `timeline` leaves out what `task` already holds: the messages and the result. */
  get: procedure.input(taskKey).query(async ({ ctx: { host }, input }) => {
    const task = await taskOf(host, input.key);
    const events = await host.taskStore.eventsAfter(task.key, 0, task.sequence);
    return {
      task,
      own: task.callerId === (await host.identities.ownerRecord())?.did,
      signature: await verifyStoredResult(host.agents.get(task.agentId), task),
      timeline: events.map((event) => ({
        type: event.type,
        sequence: event.sequence,
        at: event.at,
        attempt: 'attempt' in event ? event.attempt : undefined,
        code: event.type === 'failed' ? event.code : undefined,
        update: event.type === 'updated' ? event.update : undefined,
      })),
    };
  }),

  wire: procedure
    .input(taskKey)
    .query(async ({ ctx: { host }, input }) => toWireTask(await taskOf(host, input.key))),

  cancel: procedure.input(taskKey).mutation(async ({ ctx: { host }, input }) => {
    const { agentId, callerId, id } = await taskOf(host, input.key);
    await host.agents.get(agentId).engine.cancel(callerId, id);
  }),

  /** The owner answers a task's question on its caller's behalf. */
  answer: procedure
    .input(taskKey.extend({ text: z.string().min(1) }))
    .mutation(async ({ ctx: { host }, input }) => {
      const { agentId, callerId, id } = await taskOf(host, input.key);
      await host.agents.get(agentId).engine.submit({
        callerId,
        taskId: id,
        mustExist: true,
        message: {
          messageId: crypto.randomUUID(),
          role: 'user',
          parts: [{ kind: 'text', text: input.text }],
        },
      });
    }),
});
