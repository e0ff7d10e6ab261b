import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { fillIn, readPlan, stepsOf, type Plan } from '../../main/colony/plan.ts';
import { runPlan } from '../../main/colony/run-plan.ts';
import { BeeError, type TaskHandler } from '../../sdk/bee/index.ts';
import { ECHO_SKILL } from '../support/host.ts';
import { startModelServer } from '../support/model-server.ts';
import { gate, joinBee, startColony } from './support.ts';

const TEXT = { upper: ({ input }) => input.toUpperCase(), count: ({ input }) => input.length };

test.each([
  [{ serial: [{ capability: 'a' }, { capabilty: 'b' }] }, 'plan.serial.1 is not a step'],
  [{ parallel: [] }, 'plan.parallel: Too small'],
  [{ capability: 'a', agent: 'b' }, 'Unrecognized key'],
  [{ serial: Array(51).fill({ capability: 'a' }) }, 'more than 50 steps'],
  [
    Array(9)
      .fill(0)
      .reduce((inner) => ({ serial: [inner] }), { capability: 'a' }),
    'nested more than 8',
  ],
])('a bad plan is refused with its place: %#', (plan, message) => {
  expect(() => readPlan(plan)).toThrow(message);
});

test('placeholders give values alone and text within text, and are filled once', () => {
  const values = { request: '{{previous}} $&', previous: { n: 1 } };
  expect(fillIn({ a: ['{{previous}}'], b: '{{request}}: {{previous}}' }, values)).toEqual({
    a: [{ n: 1 }],
    b: '{{previous}} $&: {"n":1}',
  });
});

test('a plan that is cut short at any step resumes to the same result, and repeats no finished step', async () => {
  const { plan: plans } = fc.letrec((tie) => ({
    plan: fc.oneof(
      { maxDepth: 3 },
      fc.record({ capability: fc.uuid() }),
      fc.record({ serial: tie('some') }),
      fc.record({ parallel: tie('some') }),
    ),
    some: fc.array(tie('plan'), { minLength: 1, maxLength: 3 }),
  }));
  const attempt = (plan: Plan, notes: object, finished: object[], budget = Infinity) =>
    runPlan(
      plan,
      {
        request: 'go',
        earlier: { ...notes },
        note: async (noted) => Object.assign(notes, noted),
        async perform(step, { output, sharedState }) {
          if (finished.length >= budget) throw new Error('Cut short.');
          finished.push(step);
          return { output: [step, output], sharedState };
        },
      },
      new AbortController().signal,
    );
  await fc.assert(
    fc.asyncProperty(plans as fc.Arbitrary<Plan>, fc.nat(8), async (plan, budget) => {
      const [notes, finished] = [{}, []];
      await attempt(plan, notes, finished, budget).catch(() => {});
      expect(await attempt(plan, notes, finished)).toEqual(await attempt(plan, {}, []));
      expect(finished).toHaveLength(stepsOf(plan).length);
    }),
    { seed: 1 },
  );
});

test('a plan runs across bees and a local agent, handing on outputs and state, and records each step', async () => {
  const { url, run } = await startColony({ folders: [ECHO_SKILL] });
  await joinBee(url, 'text', TEXT);
  await joinBee(url, 'notes', {
    keep: ({ input, state }) => void state.set('kept', input),
    recall: ({ input, state }) => [input, state.get('kept')],
  });
  const together = [
    { capability: 'keep' },
    { capability: 'count' },
    { agent: 'echo', input: '{{request}} is {{previous}}' },
  ];
  const { output, task } = await run('hi', {
    plan: { serial: [{ capability: 'upper' }, { parallel: together }, { capability: 'recall' }] },
  });
  expect(output).toEqual([[null, 2, 'hi is HI'], 'HI']);
  expect(task.metadata['skep.plan.0.1.1']).toMatchObject({ state: 'completed', by: 'text', output: 2 });
});

test('a failed step ends the plan and cancels its siblings; a plan that cannot finish never starts', async () => {
  const { url, run } = await startColony({ folders: [ECHO_SKILL] });
  const [started, never] = [gate(), gate()];
  const slow = vi.fn<TaskHandler>(() => (started.open(), never.passed));
  await joinBee(url, 'slow', { slow });
  await joinBee(url, 'broken', {
    fail: () => started.passed.then(() => Promise.reject(new BeeError('No.'))),
  });
  const after = (step: object) => ({ plan: { serial: [{ capability: 'slow' }, step] } });
  expect((await run('x', after({ capability: 'missing' }))).reason).toBe(
    'No bee offers "missing". Use one of: slow, fail.',
  );
  expect((await run('x', after({ agent: 'echo' }), 'another caller')).reason).toContain(
    "Only the owner's plans",
  );
  expect((await run('x', after({ agent: 'colony' }))).reason).toContain('which runs it');
  expect(slow).not.toHaveBeenCalled();

  const { reason, task } = await run('x', {
    plan: { parallel: [{ capability: 'slow' }, { capability: 'fail' }] },
  });
  expect(reason).toBe('The step fail failed. broken: No.');
  expect(task.metadata).toMatchObject({
    'skep.plan.0.0': { state: 'canceled' },
    'skep.plan.0.1': { state: 'failed' },
  });
  await expect.poll(() => slow.mock.calls[0][0].signal.aborted).toBe(true);
});

test('a task that names nothing gets a plan from the model, which can use only what was offered', async () => {
  const replies = [
    '{"stages": [["upper"], ["upper", "count"]]}',
    '{"stages": [["agent:echo"]]}',
    '{"stages": []}',
  ];
  await using model = await startModelServer([...replies, '{"stages": [["upper"], ["agent:echo"]]}']);
  const { url, run, api } = await startColony({ folders: [ECHO_SKILL], env: model.env });
  await joinBee(url, 'text', TEXT);
  expect((await run('hi')).output).toEqual(['HI', 2]);
  expect((await run('hi')).reason).toContain('proposed no usable plan');
  expect((await run('hi')).state).toBe('input-required');
  expect(await api.colony.propose.mutate({ request: 'hi' })).toEqual({
    serial: [{ capability: 'upper' }, { agent: 'echo' }],
  });
});
