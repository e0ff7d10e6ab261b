import { createInterface } from 'node:readline/promises';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { SkepError } from '../../base/errors.ts';
import type { Preference, RankedBid } from '../../negotiation/rank.ts';
import type { Award } from '../../negotiation/round.ts';
import { STRATEGIES } from '../../negotiation/strategies.ts';
import { wholeNumber } from '../options.ts';
import { type JsonOption, columns, jsonOption, oneLine, print } from '../output.ts';
import { runningHost } from '../running-host.ts';
import { resultOf } from '../task-result.ts';

interface NegotiateOptions extends JsonOption, Preference {
  agent?: string[];
  inputType?: string[];
  outputType?: string[];
  maxLatency?: number;
  maxCost?: string;
  deadline?: number;
  run?: boolean;
}

function score(text: string): number {
  const value = text.trim() ? Number(text) : NaN;
  if (value >= 0 && value <= 1) return value;
  throw new InvalidArgumentError('Give a number from 0 to 1, such as 0.7.');
}

function table(bids: RankedBid[]): string {
  const row = (bid: RankedBid): string[] => [
    bid.agent,
    bid.score.toFixed(2),
    bid.price ? `${bid.price.amount} ${bid.price.token}` : bid.ceiling === '0' ? 'free' : '',
    bid.latency_estimate_ms === undefined ? '' : `${bid.latency_estimate_ms} ms`,
    bid.accepted ? 'accepts' : (bid.problem ?? bid.rejection_reason ?? 'refuses'),
  ];
  return columns(['agent', 'score', 'price', 'latency', 'answer'], bids.map(row));
}

async function approve({
  agent,
  quote,
  reason,
}: Extract<Award, { status: 'needs-approval' }>): Promise<boolean> {
  process.stderr.write(`${oneLine(`${agent}: ${reason}`)}\n`);
  if (!process.stdin.isTTY) return false;
  using terminal = createInterface({ input: process.stdin, output: process.stderr });
  const question = `Pay ${quote.amount} ${quote.token} on ${quote.network} to ${quote.payTo}? [y/N] `;
  return /^y(es)?$/i.test((await terminal.question(question)).trim());
}

async function negotiate(text: string, options: NegotiateOptions): Promise<void> {
  const { api } = await runningHost();
  const roundId = await api.negotiation.collect.mutate({
    request: {
      task_summary: text,
      input_mime_types: options.inputType,
      output_mime_types: options.outputType,
      max_latency_ms: options.maxLatency,
      max_cost_amount: options.maxCost,
      min_score: options.minScore,
    },
    among: options.agent,
    deadlineMs: options.deadline,
  });
  const choice = { roundId, strategy: options.strategy };
  const bids = await api.negotiation.rank.query(choice);
  if (!options.run) return print(options, bids, table);

  // The host replies when the work is done, and `fetch` would give up after five minutes.
  const { Agent, setGlobalDispatcher } = await import('undici');
  setGlobalDispatcher(new Agent({ headersTimeout: 0 }));
  const { awardAsking } = await import('../../negotiation/round.ts');
  const award = await awardAsking(
    (consent) => api.negotiation.award.mutate({ ...choice, ...consent, unattended: true }),
    approve,
  );
  if (award.status === 'failed') {
    print(options, bids, table);
    const reasons = award.failures.map(({ agent, reason }) => `${agent}: ${reason}`).join(' ');
    throw new SkepError(
      'not-awarded',
      reasons
        ? `No agent did the task. ${reasons}`
        : 'No agent accepts the task. Reword it, or loosen its limits.',
    );
  }
  const { agent, url, task } = award;
  const withTask = bids.map((bid) => (bid.url === url ? { ...bid, task } : bid));
  print(options, withTask, () => `${table(bids)}\n\n${agent}:\n${resultOf(task)}`);
  if (task.status.state !== 'completed' && !options.json)
    console.error(oneLine(`To answer, run: skep send ${url} TEXT --task ${task.id}`));
}

export function addNegotiateCommand(program: Command): void {
  program
    .command('negotiate')
    .description('collect bids for a task, and optionally award it')
    .argument('<text>', 'the task')
    .option('--agent <name|url...>', 'ask only these (default: every running and remote agent)')
    .option('--input-type <mime...>', 'the agent must read one of these formats')
    .option('--output-type <mime...>', 'the agent must write one of these formats')
    .option('--max-latency <ms>', 'the longest acceptable wait', wholeNumber(1, Number.MAX_SAFE_INTEGER))
    .option('--max-cost <amount>', 'the budget, in whole tokens')
    .option('--min-score <score>', 'the lowest acceptable score, from 0 to 1', score)
    .addOption(new Option('--strategy <name>', 'how to choose').choices(STRATEGIES).default('best'))
    .option('--deadline <ms>', 'how long to wait for bids (default: 5000)', wholeNumber(1, 120_000))
    .option('--run', 'award the task, paying within the caps or else asking')
    .addOption(jsonOption())
    .action(negotiate);
}
