import { codeOf, messageOf } from '../base/errors.ts';
import type { Model } from '../models/model.ts';
import { exportQuiz } from '../quiz/export.ts';
import { makeQuiz, TOO_THIN } from '../quiz/make-quiz.ts';
import { readRequest } from '../quiz/request.ts';
import type { Skill } from '../skills/skill.ts';
import type { Runner } from '../tasks/runner.ts';

/** Both are asked for at each run, so edits apply to the next task. */
interface QuizRunnerOptions {
  /** No model means the offline writer. A model that cannot be had must throw instead. */
  model: () => Promise<Model | undefined>;
  skill: () => Pick<Skill, 'instructions'>;
}

export function createQuizRunner({ model, skill }: QuizRunnerOptions): Runner {
  return {
    async run({ messages }, context) {
      const request = await readRequest(messages, context.signal);
      const writer = { model: await model(), instructions: skill().instructions };
      try {
        const quiz = await makeQuiz(request, writer, context);
        const { content } = await exportQuiz(quiz, 'md');
        return {
          state: 'completed',
          parts: [
            { kind: 'text', text: content },
            { kind: 'data', data: quiz },
          ],
          metadata: { writer: quiz.writer },
        };
      } catch (error) {
        if (codeOf(error) !== TOO_THIN) throw error;
        return { state: 'input-required', prompt: messageOf(error) };
      }
    },
  };
}
