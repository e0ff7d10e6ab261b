import { z } from 'zod';
import type { JsonSchema } from '../models/model.ts';
import { fromMarkdown } from './formats/markdown.ts';
import { type Draft, LETTERS } from './quiz.ts';
import { oneLine, sentencesOf } from './words.ts';

const FLAT = String.raw`[^{}"]|"(?:[^"\\]|\\.)*"`;
/** An object with no other in it, except for options that are keyed by letter. */
const ITEM = new RegExp(String.raw`\{(?:${FLAT}|\{(?=\s*"[Aa]"\s*:)(?:${FLAT})*\})*\}`, 'g');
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
  answer: line.optional(),
  index: z.int().optional(),
  wrong: z.array(line).optional(),
  options: z.union([z.array(line), z.record(z.string(), line).transform(Object.values<string>)]).optional(),
  why: line.optional(),
});
type Item = z.infer<typeof lenientItemSchema>;

/** What a model that ignores the schema calls the fields, in lower case and without underscores. */
const FIELD_NAMES = new Map([
  ['choices', 'options'],
  ['correct', 'answer'],
  ['correctanswer', 'answer'],
  ['correctoption', 'answer'],
  ['answerindex', 'index'],
  ['correctindex', 'index'],
  ['distractors', 'wrong'],
  ['explanation', 'why'],
]);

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
  return (reply.match(ITEM) ?? []).filter((item) => /"question"/i.test(item));
}

/** The same for a finished reply, which a skill's instructions may have turned into a quiz in Markdown. */
export function allItems(reply: string): string[] {
  const items = finishedItems(reply);
  return items.length > 0
    ? items
    : (fromMarkdown(reply)?.questions ?? []).map((item) => JSON.stringify(item));
}

/** The quote is still only the model's claim. It and the explanation are empty where the model gave none. */
export function draftFrom(json: string): Draft | undefined {
  const { data } = lenientItemSchema.safeParse(fieldsOf(json));
  const [answer, ...distractors] = data ? optionsOf(data) : [];
  if (!data || answer === undefined || distractors.length < 3) return undefined;
  return {
    question: data.question.replace(/^(Q(uestion)? ?\d+[.:)]|\d+[.)]) +/, ''),
    answer,
    distractors: distractors.slice(0, 3),
    explanation: sentencesOf(data.why ?? '')[0]?.trim() ?? '',
    quote: data.quote ?? '',
  };
}

/** The right option and then the wrong ones, or none if it is not clear which is right. */
function optionsOf({ answer = '', index, wrong, options = [] }: Item): string[] {
  if (wrong) return answer ? unlabelled([answer, ...wrong.slice(0, 3)]) : [];
  const bare = unlabelled(options);
  const places = [
    LETTERS.findIndex((letter) => letter === /^\(?([A-D])[).]?$/i.exec(answer)?.[1]?.toUpperCase()),
    options.indexOf(answer),
    bare.indexOf(answer),
    bare.indexOf(answer.replace(OPTION_LABEL, '')),
    index ?? -1,
  ].filter((place) => bare[place] !== undefined);
  // "B" is unclear where an option in another place reads "B". A bare number is, as some count from 0 and some from 1.
  const [place = -1, ...others] = new Set(places);
  return place < 0 || others.length > 0 ? [] : [...bare.splice(place, 1), ...bare];
}

/** "C. elegans" only looks labelled, so labels go when all the options have different ones. */
function unlabelled(options: string[]): string[] {
  const labels = new Set(options.map((option) => OPTION_LABEL.exec(option)?.[0] ?? ''));
  const areLabelled = labels.size === options.length && !labels.has('');
  return options.map((option) => (areLabelled ? option.replace(OPTION_LABEL, '') : option));
}

function fieldsOf(json: string): object | undefined {
  try {
    const fields = Object.entries(JSON.parse(json) as object).map(([key, value]): [string, unknown] => {
      const name = key.toLowerCase().replaceAll('_', '');
      return [FIELD_NAMES.get(name) ?? name, value === '' ? undefined : value];
    });
    return Object.fromEntries(fields);
  } catch {
    return undefined;
  }
}
