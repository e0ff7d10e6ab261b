import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isFinal, type TaskChange } from '../../main/tasks/task.ts';
import { blankTask, replay, transition } from '../../main/tasks/transition.ts';
import { userMessage } from '../support/engine.ts';

const message = userMessage('hello');
const blank = blankTask({ key: 1, agentId: 'a', callerId: 'c', id: 't', contextId: 'x' }, 0);

const change = fc
  .integer({ min: 1, max: 3 })
  .chain((attempt) =>
    fc.constantFrom<TaskChange>(
      { type: 'submitted', message },
      { type: 'started', attempt },
      { type: 'updated', attempt, update: { type: 'text', text: 'a' } },
      { type: 'paused', attempt, state: 'input-required', message },
      { type: 'completed', attempt, artifact: { artifactId: 'r', name: 'result', parts: [] } },
      { type: 'failed', attempt, message },
      { type: 'rejected', attempt, message },
      { type: 'requeued', attempt, reason: 'crash' },
      { type: 'noted', metadata: { rating: 5 } },
      { type: 'canceled' },
    ),
  );
const events = fc.array(change, { maxLength: 60, size: 'max' }).map((changes) =>
  [{ type: 'submitted', message } as const, ...changes].map((each, at) => ({
    ...each,
    sequence: at + 1,
    at,
  })),
);

test('whatever happens, a task finishes at most once and only its present attempt is heard', async () => {
  await fc.assert(
    fc.property(events, (sequence) => {
      let task = blank;
      for (const event of sequence) {
        const before = structuredClone(task);
        const next = transition(task, event);
        expect(task).toEqual(before);
        if (!next) continue;
        if (isFinal(task.state)) expect([event.type, next.state]).toEqual(['noted', task.state]);
        if ('attempt' in event) expect(event.attempt).toBe(next.attempt);
        expect(next.artifacts).toHaveLength(next.state === 'completed' ? 1 : 0);
        expect(next.history.slice(0, task.history.length)).toEqual(task.history);
        task = next;
      }
    }),
    { numRuns: 300 },
  );
});

test('progress events can be left out when a task is read back', async () => {
  await fc.assert(
    fc.property(events, (sequence) => {
      const { sequence: _, updatedAt, ...whole } = replay(blank, sequence);
      expect(
        replay(
          blank,
          sequence.filter((event) => event.type !== 'updated'),
        ),
      ).toMatchObject(whole);
    }),
  );
});
