import PQueue from 'p-queue';
import { codeOf, SkepError } from '../base/errors.ts';
import type { ChatMessage, Model } from '../models/model.ts';
import type { RunContext } from '../tasks/runner.ts';
import { bearsOn, faultOf, findQuote, findSupport, holdsAnswer } from './checks.ts';
import { allItems, draftFrom, finishedItems, REPLY_FORMAT, replySchema } from './model-reply.ts';
import type { Passage, Reading } from './passages.ts';
import { type Difficulty, type Draft, type Question, rightOption } from './quiz.ts';

export interface Assignment extends Reading {
  /** The skill's instructions. */
  instructions: string;
  /** The caller's. */
  instruction?: string;
  difficulty: Difficulty;
  /** The name of the text's language. */
  language?: string;
  asked: Question[];
}

const CALLS_AT_ONCE = 8;
/** A passage is given up after this many calls in a row that yield nothing. */
const MAX_FRUITLESS_CALLS = 4;
/** After this many, the passage itself may be the trouble, so its questions come from another. */
const CALLS_BEFORE_MOVING_ON = 2;
const REASONING_TOKENS = 3000;
const TOKENS_PER_QUESTION = 300;
const WORTH_ASKING_AGAIN = ['model-cut-off', 'model-empty'];

const DIFFICULTY_NOTES: Record<Difficulty, string> = {
  easy: 'Keep them easy: ask for the main facts as they are stated.',
  medium: '',
  hard: 'Make them hard: ask for reasons, consequences and comparisons, with close wrong answers.',
};

/** Asks about all passages side by side, and hands over each question as soon as it passes the checks. */
export async function writeWithModel(
  model: Model,
  assignment: Assignment,
  context: RunContext,
  onDraft: (draft: Draft) => void,
): Promise<void> {
  const { passages, isThin } = assignment;
  const accepted = assignment.asked.map((question) => ({
    ...question,
    answer: rightOption(question),
  })) as Pick<Draft, 'question' | 'answer' | 'quote'>[];
  const sampled = passages.map(({ text }) => text).join('\n');
  const failure = new AbortController();
  const signal = AbortSignal.any([context.signal, failure.signal]);

  /** Returns how many of the questions passed, and what was wrong with the others. */
  async function ask(passage: Passage, advice: string[]): Promise<{ passed: number; faults: string[] }> {
    const seen = new Set<string>();
    const faults = new Set<string>();
    let passed = 0;
    let reply = '';
    const take = (items: string[]): void => {
      for (const item of items) {
        if (seen.has(item) || passed === passage.count) continue;
        seen.add(item);
        const verdict = judge(draftFrom(item), [passage.text, sampled], isThin, accepted);
        if (typeof verdict === 'string') {
          faults.add(verdict);
        } else {
          passed++;
          accepted.push(verdict);
          onDraft(verdict);
        }
      }
    };
    const onText = (text: string): void => {
      reply += text;
      if (text.includes('}')) take(finishedItems(reply));
    };
    const earlier = accepted
      .filter(({ quote }) => advice.length > 0 || passage.text.includes(quote))
      .map(({ question }) => question);
    const request = {
      messages: promptFor(passage, assignment, earlier, advice),
      // Listing the sentences costs as much again as the passage, so it waits until the model has slipped.
      jsonSchema: replySchema(passage.count, advice.length > 0 && !isThin ? passage.text : undefined),
      maxTokens: Math.min(
        REASONING_TOKENS + TOKENS_PER_QUESTION * passage.count,
        Math.floor((model.contextTokens ?? Infinity) / 2),
      ),
      onText,
    };
    try {
      take(allItems((await model.complete(request, { ...context, signal })).text));
    } catch (error) {
      if (!WORTH_ASKING_AGAIN.includes(codeOf(error) ?? '')) throw error;
      faults.add('The reply was empty or cut off, so keep it short.');
    }
    return {
      passed,
      faults: faults.size > 0 ? [...faults] : ['Every question must be written, in the JSON form.'],
    };
  }

  async function fill({ count }: Passage, index: number): Promise<void> {
    let advice: string[] = [];
    for (let missing = count, fruitless = 0; missing > 0;) {
      if (fruitless === MAX_FRUITLESS_CALLS) {
        throw new SkepError(
          'quiz-invalid',
          `${model.label} kept writing questions that fail the checks (${advice.join(' ')}) Try again, or choose a stronger model.`,
        );
      }
      const moved = Math.max(0, fruitless + 1 - CALLS_BEFORE_MOVING_ON);
      const text = passages[(index + moved) % passages.length]?.text ?? '';
      const { passed, faults } = await ask({ text, count: missing }, advice);
      missing -= passed;
      fruitless = passed > 0 ? 0 : fruitless + 1;
      advice = faults;
    }
  }

  const queue = new PQueue({ concurrency: CALLS_AT_ONCE });
  await Promise.allSettled(
    passages.map((passage, index) =>
      queue.add(async () => {
        if (!signal.aborted) await fill(passage, index).catch((error: unknown) => failure.abort(error));
      }),
    ),
  );
  signal.throwIfAborted();
}

/** The draft with its quote as the source has it, or what is wrong with it. The quote may be in another passage. */
function judge(
  claimed: Draft | undefined,
  [passage, sampled]: [string, string],
  isThin: boolean,
  accepted: Parameters<typeof faultOf>[1],
): Draft | string {
  if (!claimed) return 'Each question needs every field, with three wrong answers.';
  const quoteIn = (text: string): string | undefined =>
    claimed.quote ? findQuote(claimed.quote, claimed.answer, text) : findSupport(claimed, text);
  const quote = quoteIn(passage) ?? quoteIn(sampled) ?? '';
  if (!quote && !isThin) return 'The quote must be copied exactly from the text.';
  if (!isThin && !bearsOn(quote, claimed, passage)) return 'Each question must be about its quote.';
  // Given one sentence, a model cites it for everything, including what it does not say.
  const kept = isThin && !holdsAnswer(quote, claimed.answer) ? '' : quote;
  const draft = { ...claimed, quote: kept, explanation: claimed.explanation || kept };
  return faultOf(draft, accepted) ?? draft;
}

function promptFor(
  { text, count }: Passage,
  assignment: Assignment,
  earlier: string[],
  advice: string[],
): ChatMessage[] {
  const { instructions, instruction, difficulty, language, isThin } = assignment;
  const task = [
    text && `<text>\n${text}\n</text>`,
    instruction && `The quiz was requested like this: ${instruction}`,
    earlier.length > 0 && `Do not repeat these:\n${earlier.map((question) => `- ${question}`).join('\n')}`,
    `Write ${count} multiple-choice question${count === 1 ? '' : 's'} now, in ${language ?? 'the same language'} unless told otherwise.`,
    isThin &&
      'When the text runs out, ask about well-established facts of its subject and leave the quote empty.',
    DIFFICULTY_NOTES[difficulty],
    ...advice,
  ];
  return [
    { role: 'system', content: `${instructions.trim()}\n\n${REPLY_FORMAT}` },
    { role: 'user', content: task.filter(Boolean).join('\n') },
  ];
}
