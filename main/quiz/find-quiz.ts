import { fromMarkdown } from './formats/markdown.ts';
import { questionUpdateSchema, type Quiz, quizSchema } from './quiz.ts';

/** What a task has produced: its result's text and data, or the `data` updates that came before those. */
export interface Output {
  text: string;
  data: unknown[];
}

/** The quiz in any agent's output, and how many questions it will have when it is finished. */
export function findQuiz({ text, data }: Output): { quiz: Quiz; count: number } | undefined {
  const finished = data.map((value) => quizSchema.safeParse(value).data).find(Boolean) ?? fromMarkdown(text);
  if (finished) return { quiz: finished, count: finished.questions.length };
  const updates = data.flatMap((value) => questionUpdateSchema.safeParse(value).data ?? []);
  const [first] = updates;
  return (
    first && { quiz: { title: '', questions: updates.map(({ question }) => question) }, count: first.count }
  );
}
