// node bench/quiz.ts [paced | valid [runs] | book FILE]. Run `npm run build:node` first. See docs/quiz.md.
import { readFileSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { messageOf } from '../main/base/errors.ts';
import { packagePath } from '../main/base/package-path.ts';
import { documentText } from '../main/documents/document-text.ts';
import { createChatModel } from '../main/models/chat-model.ts';
import { modelFromEnvironment } from '../main/models/environment.ts';
import type { Model } from '../main/models/model.ts';
import { faultOf } from '../main/quiz/checks.ts';
import { fromMarkdown, toMarkdown } from '../main/quiz/formats/markdown.ts';
import { makeQuiz } from '../main/quiz/make-quiz.ts';
import { place } from '../main/quiz/placement.ts';
import { rightOption } from '../main/quiz/quiz.ts';
import { loadSkill } from '../main/skills/load.ts';
import type { RunContext } from '../main/tasks/runner.ts';
import { itemsFor, replyWith } from '../test/quiz/scripted-teacher.ts';
import { startModelServer } from '../test/support/model-server.ts';

const COUNT = 10;
const folder = packagePath('skills', 'quiz-generation');
const chapter = readFileSync(`${folder}/sample.md`, 'utf8');
const instructions = (await loadSkill(folder)).skill!.instructions;

const ONE_PROMPT_FORMAT = `Give each question four options and a one-sentence explanation, in exactly this form:

### Question 1
The question
A) option
B) option
C) option
D) option
**Correct Answer:** letter
**Explanation:** sentence`;

type Way = (model: Model | undefined, context: RunContext, text: string) => Promise<unknown>;

/** The usual quiz agent: one prompt, whose reply is handed over when it ends. Throws unless that is valid. */
const onePrompt: Way = async (model, context, text) => {
  const messages = [
    { role: 'system' as const, content: `${instructions}\n\n${ONE_PROMPT_FORMAT}` },
    { role: 'user' as const, content: `<text>\n${text}\n</text>\nWrite ${COUNT} multiple-choice questions.` },
  ];
  const quiz = fromMarkdown((await model!.complete({ messages, maxTokens: 1500 }, context)).text);
  if (quiz?.questions.length !== COUNT)
    throw new Error(`${quiz?.questions.length ?? 'No'} readable questions.`);
  const drafts = quiz.questions.map((question) => {
    const answer = rightOption(question);
    return { ...question, answer, distractors: question.options.filter((option) => option !== answer) };
  });
  const fault = drafts.map((draft, index) => faultOf(draft, drafts.slice(0, index))).find(Boolean);
  if (fault) throw new Error(fault);
};

const skep: Way = (model, context, text) =>
  makeQuiz({ text, count: COUNT, difficulty: 'medium' }, { model, instructions }, context);

async function measure(way: Way, model: Model | undefined, text = chapter) {
  const startedAt = performance.now();
  const elapsed = () => Math.round(performance.now() - startedAt);
  const result = { firstMs: 0, wholeMs: 0, tokens: 0, calls: 0, fault: '' };
  const emit: RunContext['emit'] = (update) => {
    if (update.type === 'data') result.firstMs ||= elapsed();
    if (update.type !== 'step') return;
    result.calls++;
    result.tokens += (update.usage?.inputTokens ?? 0) + (update.usage?.outputTokens ?? 0);
  };
  await way(model, { signal: new AbortController().signal, emit }, text).catch(
    (error) => (result.fault = messageOf(error)),
  );
  return { ...result, wholeMs: elapsed(), firstMs: result.firstMs || elapsed() };
}

/** Both ways get questions of the same length from a server that writes 50 tokens a second to each request. */
async function paced() {
  await using server = await startModelServer(
    ({ prompt, body }) => {
      const items = itemsFor(prompt);
      if (body.response_format) return replyWith(items);
      const questions = items.map(({ wrong, why, ...item }) =>
        place({ ...item, distractors: wrong, explanation: why }, 'A'),
      );
      return toMarkdown({ title: '', questions: questions.map((question) => ({ ...question, quote: '' })) });
    },
    { firstTokenMs: 300, tokenMs: 20 },
  );
  const model = createChatModel({ url: server.url, model: 'test-model' });
  await measure(skep, model); // Loads the libraries that both ways use.
  const [before, after] = [await measure(onePrompt, model), await measure(skep, model)];
  console.table({ 'one prompt': before, Skep: after });
  const ratios = {
    whole: before.wholeMs / after.wholeMs,
    first: before.firstMs / after.firstMs,
    tokens: after.tokens / before.tokens,
  };
  console.log(
    `Whole quiz ${ratios.whole.toFixed(1)}x sooner (goal 3), first question ${ratios.first.toFixed(1)}x sooner (goal 5), for ${ratios.tokens.toFixed(2)}x the tokens (goal 1.5).`,
  );
  if (before.fault || after.fault || ratios.whole < 3 || ratios.first < 5 || ratios.tokens > 1.5)
    process.exitCode = 1;
}

/** How many quizzes pass the checks, with the model that the environment names. */
async function valid(runs = '20') {
  const model = await modelFromEnvironment(process.env);
  if (!model) throw new Error('Name a model with SKEP_MODEL_URL.');
  const passed = { onePrompt: 0, skep: 0 };
  for (let run = 1; run <= Number(runs); run++) {
    for (const name of ['onePrompt', 'skep'] as const) {
      const result = await measure({ onePrompt, skep }[name], model);
      if (!result.fault) passed[name]++;
      console.log(`${name}: ${passed[name]} of ${run} valid`, JSON.stringify(result));
    }
  }
}

/** Reads a file and writes its quiz offline. */
async function book(path = '') {
  const delay = monitorEventLoopDelay();
  delay.enable();
  const startedAt = performance.now();
  const text = await documentText({ bytes: readFileSync(path), name: path });
  const readMs = Math.round(performance.now() - startedAt);
  const { wholeMs: writeMs, fault } = await measure(skep, undefined, text);
  const [longestPauseMs, peakMiB] = [
    Math.round(delay.max / 1e6),
    Math.round(process.resourceUsage().maxRSS / 1024),
  ];
  console.table([{ characters: text.length, readMs, writeMs, longestPauseMs, peakMiB, fault }]);
}

const [mode = 'paced', argument] = process.argv.slice(2);
const modes: Record<string, (argument?: string) => Promise<void>> = { paced, valid, book };
await modes[mode]!(argument);
