import { fromMarkdown } from './formats/markdown.ts';
import { questionUpdateSchema, type Quiz, quizSchema } from './quiz.ts';

/** Many times what 50 questions take. A longer text could hold the event loop for seconds. */
const LONGEST_QUIZ_CHARS = 250_000;

/** What a task has produced: its result's text and data, or the `data` updates that came before those. */
export interface Output {
  text: string;
  data: unknown[];
}

/** The quiz in any agent's output, and how many questions it will have when it is finished. */
export function findQuiz({ text, data }: Output): { quiz: Quiz; count: number } | undefined {
  const finished =
    data.map((value) => quizSchema.safeParse(value).data).find(Boolean) ??
    (text.length <= LONGEST_QUIZ_CHARS ? fromMarkdown(text) : undefined);
  if (finished) return { quiz: finished, count: finished.questions.length };
  const updates = data.flatMap((value) => questionUpdateSchema.safeParse(value).data ?? []);
  const [first] = updates;
  return (
    first && { quiz: { title: '', questions: updates.map(({ question }) => question) }, count: first.count }
  );
}
