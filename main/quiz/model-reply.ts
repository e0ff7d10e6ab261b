import { z } from 'zod';
import type { JsonSchema } from '../models/model.ts';
import type { Draft } from './quiz.ts';
import { oneLine, sentencesOf } from './words.ts';

const FLAT_OBJECT = /\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}/g;
const OPTION_LABEL = /^\(?[A-Da-d][).:] +/;

// The quote comes first so that the model writes the question from it, not the other way round.
const filled = z.string().min(1);
const itemSchema = z.object({
  quote: z.string(),
  question: filled,
  answer: filled,
  wrong: z.array(filled).length(3),
  why: filled,
});

const line = z
  .union([z.string(), z.number()])
  .transform((value) => oneLine(String(value)))
  .pipe(z.string().min(1));
const lenientItemSchema = z.object({
  quote: z.string().nullish(),
  question: line,
  answer: line,
  wrong: z.array(line).min(3),
  why: line,
});

// Told in words, because a small model copies a template instead of filling it in.
export const REPLY_FORMAT =
  'Reply with a JSON object whose `questions` each have: `quote` (a short sentence copied exactly from the text), `question` (about that sentence), `answer`, `wrong` (three wrong answers), `why` (one sentence).';

/** With `quotable`, a server that enforces schemas lets the model quote nothing but that passage's sentences. */
export function replySchema(count: number, quotable?: string): JsonSchema {
  const sentences = sentencesOf(quotable ?? '')
    .map(oneLine)
    .filter(Boolean);
  const item = sentences.length > 0 ? itemSchema.extend({ quote: z.enum(sentences) }) : itemSchema;
  const { $schema, ...schema } = z.toJSONSchema(z.object({ questions: z.array(item).length(count) }));
  return schema;
}

/** The JSON of each question that a reply has finished so far, whatever it is wrapped in. */
export function finishedItems(reply: string): string[] {
  return reply.match(FLAT_OBJECT) ?? [];
}

/** The quote is still only the model's claim. */
export function draftFrom(json: string): Draft | undefined {
  const { data } = lenientItemSchema.safeParse(parsed(json));
  if (!data) return undefined;
  const options = [data.answer, ...data.wrong.slice(0, 3)];
  // "C. elegans" only looks labelled, so labels go when all four have different ones.
  const labels = new Set(options.map((option) => OPTION_LABEL.exec(option)?.[0] ?? ''));
  const [answer = '', ...distractors] =
    labels.size === 4 && !labels.has('')
      ? options.map((option) => option.replace(OPTION_LABEL, ''))
      : options;
  return {
    question: data.question.replace(/^(Q(uestion)? ?\d+[.:)]|\d+[.)]) +/, ''),
    answer,
    distractors,
    explanation: sentencesOf(data.why)[0]?.trim() ?? '',
    quote: data.quote ?? '',
  };
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
