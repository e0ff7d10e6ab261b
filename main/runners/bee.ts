import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { capabilitiesOf } from '../colony/capabilities.ts';
import { readPlan, stepsOf, type Plan, type Step } from '../colony/plan.ts';
import { proposePlan } from '../colony/planner.ts';
import type { Job, Queen } from '../colony/queen/queen.ts';
import { PLAN_KEY, runPlan, type PlanRun } from '../colony/run-plan.ts';
import { runTask } from '../colony/run-task.ts';
import { asText, partsOf, valueOf } from '../colony/values.ts';
import { PRIORITIES, prioritySchema, timeoutSchema } from '../colony/wire.ts';
import type { Model } from '../models/model.ts';
import type { TaskEngine } from '../tasks/engine.ts';
import type { RunContext, RunInput, RunResult, Runner } from '../tasks/runner.ts';
import { textOf, type Metadata } from '../tasks/task.ts';

export interface BeeRunnerOptions {
  queen: Queen;
  /** The engine that this runner serves. A plan's progress is noted on its task. */
  engine: TaskEngine;
  model: () => Promise<Model | undefined>;
  /** The engine of an agent on this host. It throws unless this caller's plans may use that agent. */
  localAgent: (name: string, callerId: string) => Promise<TaskEngine>;
}

/** What a caller can say in a message's metadata. */
const wishesSchema = z.object({
  skillId: z.string().optional(),
  plan: z.unknown().optional(),
  priority: prioritySchema.default('normal'),
  timeout: timeoutSchema.optional(),
});
type Wishes = z.infer<typeof wishesSchema>;

function wishesOf({ metadata, messages }: RunInput): Wishes {
  const said = Object.assign({}, metadata, ...messages.map((message) => message.metadata)) as unknown;
  const { data, error } = wishesSchema.safeParse(said);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => `metadata.${path.join('.')}: ${message}.`);
  throw new SkepError('invalid-request', faults.join(' '));
}

/** Has a colony's bees do the task: one capability, or a plan. */
export function createBeeRunner(options: BeeRunnerOptions): Runner {
  return { run: async (input, context) => new ColonyTask(options, input, context).run() };
}

class ColonyTask {
  readonly #options: BeeRunnerOptions;
  readonly #input: RunInput;
  readonly #context: RunContext;
  readonly #wishes: Wishes;
  readonly #request: unknown;

  constructor(options: BeeRunnerOptions, input: RunInput, context: RunContext) {
    this.#options = options;
    this.#input = input;
    this.#context = context;
    this.#wishes = wishesOf(input);
    // A later message only answers the question of which capability to use.
    this.#request = valueOf(input.messages[0]?.parts ?? []);
  }

  async run(): Promise<RunResult> {
    const plan = await this.#choose();
    if (!plan) {
      const prompt = `Which capability should do this? Answer with one of: ${this.#known().join(', ')}.`;
      return { state: 'input-required', prompt };
    }
    for (const step of stepsOf(plan)) await this.#check(step);
    if (!('capability' in plan) || 'input' in plan) {
      return {
        state: 'completed',
        parts: partsOf(await runPlan(plan, this.#planRun(), this.#context.signal)),
      };
    }
    const job = this.#job(plan, this.#request, {});
    const { output, bee, summary, usage } = await this.#options.queen.dispatch(job, this.#context);
    return {
      state: 'completed',
      parts: partsOf(output),
      metadata: JSON.parse(JSON.stringify({ bee, summary, usage })) as Metadata,
    };
  }

  /** Never by guessing from keywords: a wrong bee's answer looks as good as a right one's. */
  async #choose(): Promise<Plan | undefined> {
    const { metadata, messages } = this.#input;
    const written = this.#wishes.plan ?? metadata[PLAN_KEY];
    if (written !== undefined) return readPlan(written);
    const known = this.#known();
    const answer = messages.length > 1 ? textOf(messages.at(-1)?.parts ?? []).trim() : undefined;
    const capability =
      this.#wishes.skillId ?? (known.length === 1 ? known[0] : known.find((name) => name === answer));
    if (capability !== undefined) return { capability };
    if (known.length === 0)
      throw new SkepError('no-bee', 'No bee has joined this colony. Start one, and send the task again.');

    const model = answer === undefined ? await this.#options.model() : undefined;
    const offers = capabilitiesOf(this.#options.queen.roster.all()).map(({ name, description }) => ({
      step: { capability: name },
      description,
    }));
    return model && proposePlan(model, asText(this.#request), offers, this.#context);
  }

  #known(): string[] {
    return [...new Set(this.#options.queen.roster.all().flatMap(({ record }) => record.capabilities))];
  }

  /** Before any step runs, so that a misspelt last step wastes no work. */
  async #check(step: Step): Promise<void> {
    if ('agent' in step) await this.#options.localAgent(step.agent, this.#input.callerId);
    else if (!this.#known().includes(step.capability)) {
      const known = this.#known().join(', ');
      const remedy = known ? `Use one of: ${known}.` : 'Start one, and send the task again.';
      throw new SkepError('no-skill', `No bee offers ${JSON.stringify(step.capability)}. ${remedy}`);
    }
  }

  #timeoutMs({ timeout = this.#wishes.timeout }: Step): number | undefined {
    return timeout && timeout * 1000;
  }

  #job(step: Step & { capability: string }, input: unknown, sharedState: Job['sharedState']): Job {
    const { taskId: parentTaskId, contextId: conversationId } = this.#input;
    const { priority } = this.#wishes;
    return {
      capability: step.capability,
      input,
      sharedState,
      priority,
      timeoutMs: this.#timeoutMs(step),
      parentTaskId,
      conversationId,
    };
  }

  #planRun(): PlanRun {
    const { queen, engine, localAgent } = this.#options;
    const { callerId, taskId, metadata } = this.#input;
    const { signal: taskSignal, emit } = this.#context;
    return {
      request: this.#request,
      earlier: metadata,
      // Once the attempt is over, the task's own state tells the rest.
      note: async (noted) => taskSignal.aborted || engine.note(callerId, taskId, noted),
      perform: async (step, { output: input, sharedState }, signal, onAssigned) => {
        if ('capability' in step) {
          const outcome = await queen.dispatch(this.#job(step, input, sharedState), {
            signal,
            emit,
            onAssigned,
          });
          return { output: outcome.output, sharedState: outcome.shared_state ?? sharedState };
        }
        const errand = {
          callerId,
          input,
          priority: PRIORITIES[this.#wishes.priority],
          timeoutMs: this.#timeoutMs(step),
        };
        const agentEngine = await localAgent(step.agent, callerId);
        onAssigned();
        return { output: await runTask(agentEngine, errand, signal), sharedState };
      },
    };
  }
}
