import type { Model } from './model.ts';
import { headOf } from './tokens.ts';

const ANSWER_SHARE = 0.25;
const ANSWER_TOKENS = 16_000;
/** The best places to cut a text, best first. */
const BREAKS = ['\n\n', '\n', '。', '. ', ' '];

/** How many tokens a prompt may take and still leave room for the answer. */
export function promptBudget({ contextTokens = Infinity }: Pick<Model, 'contextTokens'>): number {
  return contextTokens - Math.min(ANSWER_TOKENS, Math.ceil(contextTokens * ANSWER_SHARE));
}

/** Pieces of at most `tokens` each that join up to exactly `text`. */
export function* splitText(text: string, tokens: number): Generator<string> {
  for (let rest = text; rest;) {
    const head = headOf(rest, tokens);
    const ends = head === rest ? [] : BREAKS.map((mark) => head.lastIndexOf(mark) + mark.length);
    const end = ends.find((index) => index > Math.max(2, head.length / 2)) ?? head.length;
    yield rest.slice(0, end);
    rest = rest.slice(end);
  }
}
