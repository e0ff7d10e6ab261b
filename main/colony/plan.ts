import { z } from 'zod';
import { isRecord } from '../a2a/wire.ts';
import { SkepError } from '../base/errors.ts';
import { asText } from './values.ts';
import { timeoutSchema } from './wire.ts';

const MOST_STEPS = 50;
const DEEPEST = 8;

interface Work {
  /** In place of what the step would be handed. `{{request}}` and `{{previous}}` are filled in. */
  input?: unknown;
  /** In seconds. */
  timeout?: number;
}

export type Step = Work & ({ capability: string } | { agent: string });
export type Plan = Step | { serial: Plan[] } | { parallel: Plan[] };

/** Kept on the task as the step goes, for the panel to draw and a restart to resume from. */
export const stepRecordSchema = z.object({
  state: z.enum(['waiting', 'working', 'completed', 'failed', 'canceled']),
  /** The bee that has it. */
  by: z.string().optional(),
  error: z.string().optional(),
  output: z.unknown().optional(),
  sharedState: z.record(z.string(), z.unknown()).optional(),
});
export type StepRecord = z.infer<typeof stepRecordSchema>;

const work = { input: z.unknown().optional(), timeout: timeoutSchema.optional() };
const children = z.array(z.unknown()).min(1);
const SHAPES = {
  capability: z.strictObject({ capability: z.string(), ...work }),
  agent: z.strictObject({ agent: z.string(), ...work }),
  serial: z.strictObject({ serial: children }),
  parallel: z.strictObject({ parallel: children }),
};

const badPlan = (message: string): SkepError => new SkepError('bad-plan', message);

function readNode(value: unknown, at: string, depth: number): Plan {
  if (depth > DEEPEST) throw badPlan(`The plan is nested more than ${DEEPEST} deep. Flatten it.`);
  const shape = Object.entries(SHAPES).find(([key]) => isRecord(value) && key in value)?.[1];
  if (!shape) throw badPlan(`${at} is not a step. Give it "capability", "agent", "serial" or "parallel".`);
  const { data: node, error } = shape.safeParse(value);
  if (!node)
    throw badPlan(
      error.issues.map(({ path, message }) => `${[at, ...path].join('.')}: ${message}.`).join(' '),
    );
  const read = (kind: string, nodes: unknown[]): Plan[] =>
    nodes.map((each, index) => readNode(each, `${at}.${kind}.${index}`, depth + 1));
  if ('serial' in node) return { serial: read('serial', node.serial) };
  return 'parallel' in node ? { parallel: read('parallel', node.parallel) } : node;
}

export function readPlan(value: unknown): Plan {
  const plan = readNode(value, 'plan', 1);
  if (stepsOf(plan).length > MOST_STEPS)
    throw badPlan(`The plan has more than ${MOST_STEPS} steps. Split it.`);
  return plan;
}

export function stepsOf(plan: Plan): Step[] {
  if ('serial' in plan) return plan.serial.flatMap(stepsOf);
  return 'parallel' in plan ? plan.parallel.flatMap(stepsOf) : [plan];
}

/** A string that is one placeholder becomes the value itself. Filled-in text is not searched again. */
export function fillIn(template: unknown, values: { request: unknown; previous: unknown }): unknown {
  if (template === '{{request}}') return values.request;
  if (template === '{{previous}}') return values.previous;
  if (typeof template === 'string')
    return template.replace(/\{\{(request|previous)\}\}/g, (_, name: keyof typeof values) =>
      asText(values[name]),
    );
  if (Array.isArray(template)) return template.map((each) => fillIn(each, values));
  if (!isRecord(template)) return template;
  return Object.fromEntries(Object.entries(template).map(([key, each]) => [key, fillIn(each, values)]));
}
