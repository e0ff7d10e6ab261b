import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { bundledInstructions, sampleChapter } from '../../quiz/bundled-skill.ts';
import { exportQuiz, FORMATS } from '../../quiz/export.ts';
import { questionSchema, quizSchema } from '../../quiz/quiz.ts';
import { procedure, router } from './trpc.ts';

export const quizRouter = router({
  sample: procedure.query(sampleChapter),

  find: procedure
    .input(z.object({ text: z.string(), data: z.array(z.unknown()) }))
    .query(async ({ input }) => {
      const { findQuiz } = await import('../../quiz/find-quiz.ts');
      return findQuiz(input) ?? null;
    }),

  export: procedure
    .input(z.object({ quiz: quizSchema, format: z.enum(FORMATS) }))
    .query(({ input }) => exportQuiz(input.quiz, input.format)),

  /** Another question in place of `old`, from the task's own text. The stored and signed result stays as it is. */
  redo: procedure
    .input(z.object({ key: z.int(), old: questionSchema, asked: z.array(questionSchema) }))
    .mutation(async ({ ctx: { host }, input, signal = new AbortController().signal }) => {
      const task = await host.taskStore.findByKey(input.key);
      if (!task)
        throw new SkepError('task-not-found', 'The task with this text is gone. Edit the question instead.');
      const [{ redoQuestion }, { readRequest }] = await Promise.all([
        import('../../quiz/make-quiz.ts'),
        import('../../quiz/request.ts'),
      ]);
      const { skills, settings } = host.agents.get(task.agentId);
      const skill = skills.usable.find(({ runner }) => (settings.runner ?? runner) === 'quiz');
      const writer = {
        model: await host.models.resolve(settings.model),
        instructions: skill?.instructions ?? (await bundledInstructions()),
      };
      const request = await readRequest(task.history, signal);
      return redoQuestion(request, input.old, input.asked, writer, { signal, emit: () => undefined });
    }),
});
