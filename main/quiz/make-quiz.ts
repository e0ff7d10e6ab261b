import { SkepError } from '../base/errors.ts';
import { inWorker } from '../documents/in-worker.ts';
import type { Model } from '../models/model.ts';
import { estimateTokens } from '../models/tokens.ts';
import type { RunContext } from '../tasks/runner.ts';
import { writeWithModel } from './model-writer.ts';
import { answerLetters, place } from './placement.ts';
import {
  type Draft,
  type Letter,
  OFFLINE_WRITER,
  type Question,
  type QuestionUpdate,
  type Quiz,
} from './quiz.ts';
import { namesTopic, type QuizRequest } from './request.ts';
import type { Study, StudyJob } from './study.entry.ts';

/** Who writes the questions. Without a model it is the offline writer, which takes no instructions. */
export interface Writer {
  model?: Model;
  instructions: string;
}

/** The code of the error that more text would cure. */
export const TOO_THIN = 'text-too-thin';

const DEFAULT_TITLE = 'Knowledge Check';
/** Half of a model's context is kept for its reply, and this much of the rest for the task's wording. */
const TASK_TOKENS = 400;
const CHARS_PER_TOKEN = 3;
const MIN_PASSAGE_TOKENS = 100;

const study = inWorker<StudyJob, Study>('quiz/study');

export async function makeQuiz(request: QuizRequest, writer: Writer, context: RunContext): Promise<Quiz> {
  const { count } = request;
  const questions: Question[] = [];
  let letters: Letter[] | undefined;
  const title = await write({ ...request, asked: [] }, writer, context, (draft) => {
    letters ??= answerLetters(count, draft.question);
    const index = questions.length;
    const question = place(draft, letters[index] ?? 'A');
    questions.push(question);
    context.emit({ type: 'data', data: { index, count, question } satisfies QuestionUpdate });
  });
  return { title: title ?? DEFAULT_TITLE, writer: writer.model?.label ?? OFFLINE_WRITER, questions };
}

/** A new question from the same part of the text, with its answer under the same letter. */
export async function redoQuestion(
  request: QuizRequest,
  old: Question,
  asked: Question[],
  writer: Writer,
  context: RunContext,
): Promise<Question> {
  let question = old;
  await write({ ...request, count: 1, asked: [old, ...asked], near: old.quote }, writer, context, (draft) => {
    question = place(draft, old.answer);
  });
  return question;
}

/** Hands over exactly `job.count` drafts or throws, and returns the text's title. */
async function write(
  job: StudyJob & QuizRequest,
  { model, instructions }: Writer,
  context: RunContext,
  onDraft: (draft: Draft) => void,
): Promise<string | undefined> {
  if (job.text.trim() === '' && !(model && namesTopic(job.instruction))) {
    throw new SkepError(
      TOO_THIN,
      'There is no text to ask about. Give a text, or a Markdown, HTML, PDF or DOCX file.',
    );
  }
  const forModel = model && { maxPassageChars: passageRoom(model, instructions) };
  const { title, language, reading, drafts } = await study({ ...job, forModel }, context.signal);
  const languageName = language && new Intl.DisplayNames('en', { type: 'language' }).of(language);

  if (model && reading) {
    await writeWithModel(
      model,
      { ...job, ...reading, instructions, language: languageName },
      context,
      onDraft,
    );
  } else if (!drafts) {
    throw new SkepError(
      'language-needs-model',
      `This text seems to be in ${languageName}, and the offline writer knows only English and Chinese. Set up a model.`,
    );
  } else if (drafts.length < job.count) {
    throw new SkepError(TOO_THIN, thinness(drafts.length, job));
  } else {
    drafts.forEach(onDraft);
  }
  return title;
}

function passageRoom({ contextTokens = Infinity }: Model, instructions: string): number {
  const tokens = contextTokens / 2 - estimateTokens(instructions) - TASK_TOKENS;
  return Math.max(tokens, MIN_PASSAGE_TOKENS) * CHARS_PER_TOKEN;
}

function thinness(found: number, { count, asked }: StudyJob): string {
  if (asked.length > 0) return 'The text has no further question in it. Edit this one, or set up a model.';
  const remedy =
    found > 0
      ? `Add more text, ask for ${found} question${found === 1 ? '' : 's'},`
      : 'Add more text in full sentences (ten questions take at least ten of them),';
  return `This text is too thin: the offline writer found ${found} of ${count} questions in it. ${remedy} or set up a model.`;
}
