import { isDeepStrictEqual } from 'node:util';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { Interruption } from '../tasks/attempt.ts';
import type { Metadata } from '../tasks/task.ts';
import { fillIn, stepRecordSchema, type Plan, type Step, type StepRecord } from './plan.ts';

/** What one step hands to the next. */
interface Handover {
  output: unknown;
  sharedState: Metadata;
}

export interface PlanRun {
  request: unknown;
  /** The task's metadata as the run starts. A step that an earlier run completed is not run again. */
  earlier: Metadata;
  note(metadata: Metadata): Promise<unknown>;
  perform(
    step: Step,
    given: Handover,
    signal: AbortSignal,
    onAssigned: (by?: string) => void,
  ): Promise<Handover>;
}

/** The task's metadata holds the plan here, and each step's record under this plus its indexes: `skep.plan.0.2`. */
export const PLAN_KEY = 'skep.plan';

export async function runPlan(plan: Plan, run: PlanRun, signal: AbortSignal): Promise<unknown> {
  await run.note({ [PLAN_KEY]: plan });
  const start = { output: run.request, sharedState: {} };
  return (await runNode(plan, `${PLAN_KEY}.0`, start, run, signal)).output;
}

async function runNode(
  node: Plan,
  key: string,
  given: Handover,
  run: PlanRun,
  signal: AbortSignal,
): Promise<Handover> {
  if ('parallel' in node) return runTogether(node.parallel, key, given, run, signal);
  if (!('serial' in node)) return runStep(node, key, given, run, signal);
  let handover = given;
  for (const [index, next] of node.serial.entries())
    handover = await runNode(next, `${key}.${index}`, handover, run, signal);
  return handover;
}

/** The first failure cancels the others, whose results nobody would use. */
async function runTogether(
  nodes: Plan[],
  key: string,
  given: Handover,
  run: PlanRun,
  signal: AbortSignal,
): Promise<Handover> {
  const failed = new AbortController();
  const together = AbortSignal.any([signal, failed.signal]);
  const results = await Promise.all(
    nodes.map((node, index) =>
      runNode(node, `${key}.${index}`, given, run, together).catch((error: unknown) => {
        failed.abort(error);
        return given;
      }),
    ),
  );
  together.throwIfAborted();
  // Only what a branch changed, or its untouched copy would undo another's change.
  const changes = results.flatMap(({ sharedState }) =>
    Object.entries(sharedState).filter(([name, value]) => !isDeepStrictEqual(value, given.sharedState[name])),
  );
  return {
    output: results.map(({ output }) => output),
    sharedState: { ...given.sharedState, ...Object.fromEntries(changes) },
  };
}

async function runStep(
  step: Step,
  key: string,
  given: Handover,
  run: PlanRun,
  signal: AbortSignal,
): Promise<Handover> {
  const done = stepRecordSchema.safeParse(run.earlier[key]).data;
  if (done?.state === 'completed') return { output: done.output, sharedState: done.sharedState ?? {} };
  signal.throwIfAborted();
  let by: string | undefined;
  const note = (record: StepRecord): Promise<unknown> => run.note({ [key]: { ...record, by } });
  // Only a completed step's record matters enough to fail the plan over.
  const show = (record: StepRecord): Promise<unknown> => note(record).catch(() => undefined);
  const input =
    'input' in step ? fillIn(step.input, { request: run.request, previous: given.output }) : given.output;
  try {
    await show({ state: 'waiting' });
    const handover = await run.perform(step, { ...given, output: input }, signal, (name) => {
      by = name;
      void show({ state: 'working' });
    });
    await note({ state: 'completed', ...handover });
    return handover;
  } catch (error) {
    await show(signal.aborted ? { state: 'canceled' } : { state: 'failed', error: messageOf(error) });
    if (signal.aborted || error instanceof Interruption) throw error;
    const name = 'agent' in step ? step.agent : step.capability;
    throw new SkepError(codeOf(error) ?? 'step-failed', `The step ${name} failed. ${messageOf(error)}`);
  }
}
