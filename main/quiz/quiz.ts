import { z } from 'zod';

export const LETTERS = ['A', 'B', 'C', 'D'] as const;
export type Letter = (typeof LETTERS)[number];

const DIFFICULTIES = ['easy', 'medium', 'hard'] as const;
export type Difficulty = (typeof DIFFICULTIES)[number];

export const DEFAULT_COUNT = 10;
const MAX_COUNT = 50;
export const OFFLINE_WRITER = 'offline';
export const GAP = '_____';

const COUNT_RULE = `A quiz has 1 to ${MAX_COUNT} questions. Ask for a whole number in that range.`;

export const quizOptionsSchema = z.object({
  count: z.coerce
    .number(COUNT_RULE)
    .int(COUNT_RULE)
    .min(1, COUNT_RULE)
    .max(MAX_COUNT, COUNT_RULE)
    .default(DEFAULT_COUNT),
  difficulty: z
    .enum(DIFFICULTIES, 'That difficulty is unknown. Choose easy, medium or hard.')
    .default('medium'),
});
export type QuizOptions = z.infer<typeof quizOptionsSchema>;

export const questionSchema = z.object({
  question: z.string().min(1),
  options: z.array(z.string().min(1)).length(LETTERS.length),
  answer: z.enum(LETTERS),
  explanation: z.string(),
  /** Words that were found in the source. Empty when there are none. */
  quote: z.string().default(''),
  beyondSource: z.literal(true).optional(),
});
export type Question = z.infer<typeof questionSchema>;

export const quizSchema = z.object({
  title: z.string(),
  /** `offline`, or the model's name. Other agents' quizzes may not say. */
  writer: z.string().optional(),
  questions: z.array(questionSchema).min(1),
});
export type Quiz = z.infer<typeof quizSchema>;

/** The `data` update that carries each question as it is finished. */
export const questionUpdateSchema = z.object({
  index: z.int(),
  count: z.int().min(1).max(MAX_COUNT),
  question: questionSchema,
});
export type QuestionUpdate = z.infer<typeof questionUpdateSchema>;

/** A question as a writer hands it in, before its answer has a letter. */
export interface Draft {
  question: string;
  answer: string;
  distractors: string[];
  explanation: string;
  quote: string;
}

export function rightOption({ options, answer }: Question): string {
  return options[LETTERS.indexOf(answer)] ?? '';
}
