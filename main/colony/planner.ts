import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { promptBudget } from '../models/budget.ts';
import type { Model } from '../models/model.ts';
import { headOf } from '../models/tokens.ts';
import type { RunContext } from '../tasks/runner.ts';
import { readPlan, type Plan, type Step } from './plan.ts';

const DESCRIPTION_TOKENS = 60;
const REQUEST_TOKENS = 2000;
const MOST_OFFERS = 40;
const MOST_STAGES = 6;

const INSTRUCTIONS = `Plan how the workers below can do the request, with as few of them as will do.
A plan is a list of stages. Stages run in order, and each is handed the output of the one before.
The workers within one stage run at the same time, on the same input.
Answer as {"stages": [["<worker>"], ["<worker>", "<worker>"]]}. If no worker fits, answer {"stages": []}.`;

/** Something that a step can name. */
export interface Offer {
  step: Step;
  description: string;
}

function labelOf({ step }: Offer): string {
  return 'agent' in step ? `agent:${step.agent}` : step.capability;
}

function joined(kind: 'serial' | 'parallel', nodes: unknown[]): unknown {
  return nodes.length === 1 ? nodes[0] : { [kind]: nodes };
}

function stagesIn(text: string): string[][] | undefined {
  try {
    const answer: unknown = JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
    return z.object({ stages: z.array(z.array(z.string())) }).parse(answer).stages;
  } catch {
    return undefined;
  }
}

/** Asks for flat stages, which small models get right more often than a tree. Undefined if nothing fits. */
export async function proposePlan(
  model: Model,
  request: string,
  offers: Offer[],
  context: RunContext,
): Promise<Plan | undefined> {
  const requestTokens = Math.min(REQUEST_TOKENS, promptBudget(model) / 3);
  const fitting = Math.floor((promptBudget(model) - requestTokens) / (DESCRIPTION_TOKENS * 1.5));
  const shown = new Map(
    offers.slice(0, Math.min(MOST_OFFERS, Math.max(2, fitting))).map((offer) => [labelOf(offer), offer]),
  );
  const menu = [...shown].map(
    ([label, { description }]) =>
      `- ${label}: ${headOf(description.replace(/\s+/g, ' '), DESCRIPTION_TOKENS)}`,
  );
  const stage = {
    type: 'array',
    minItems: 1,
    maxItems: shown.size,
    items: { type: 'string', enum: [...shown.keys()] },
  };
  const { text } = await model.complete(
    {
      messages: [
        { role: 'system', content: [INSTRUCTIONS, ...menu].join('\n') },
        { role: 'user', content: headOf(request, requestTokens) },
      ],
      jsonSchema: {
        type: 'object',
        properties: { stages: { type: 'array', maxItems: MOST_STAGES, items: stage } },
        required: ['stages'],
        additionalProperties: false,
      },
    },
    context,
  );
  const stages = stagesIn(text)?.filter((labels) => labels.length > 0);
  if (!stages?.flat().every((label) => shown.has(label)))
    throw new SkepError(
      'bad-plan',
      `${model.label} proposed no usable plan. Name a capability, or write the plan.`,
    );
  if (stages.length === 0) return undefined;
  const nodes = stages.map((labels) =>
    joined(
      'parallel',
      [...new Set(labels)].map((label) => shown.get(label)?.step),
    ),
  );
  return readPlan(joined('serial', nodes));
}
