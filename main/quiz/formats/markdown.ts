import MarkdownIt from 'markdown-it';
import { GAP, LETTERS, OFFLINE_WRITER, type Question, questionSchema, type Quiz } from '../quiz.ts';
import { plainText } from '../plain-text.ts';
import { oneLine } from '../words.ts';

const HEADING = '# 📝 Quiz: Knowledge Check';
const BEYOND_SOURCE = 'This question goes beyond the source.';

export function toMarkdown({ title, writer, questions }: Quiz): string {
  const byline =
    writer === OFFLINE_WRITER
      ? 'Written offline, without a model.'
      : writer && `Written by ${escaped(writer)}.`;
  const about = [!HEADING.endsWith(title) && `**${escaped(title)}**`, byline];
  return `${[HEADING, ...about.filter(Boolean), ...questions.map(questionMarkdown)].join('\n\n')}\n`;
}

function questionMarkdown(
  { question, options, answer, explanation, quote, beyondSource }: Question,
  index: number,
): string {
  return [
    `### Question ${index + 1}\n${escaped(question)}`,
    options.map((option, place) => `${LETTERS[place]}) ${escaped(option)}`).join('\n'),
    `**Correct Answer:** ${answer}\n**Explanation:** ${escaped(explanation)}`,
    quote && !explanation.includes(quote) && `> ${escaped(quote)}`,
    beyondSource && `*${BEYOND_SOURCE}*`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function escaped(text: string): string {
  const line = oneLine(text);
  // A lone gap has nothing to pair with, so it cannot become emphasis.
  const hasLoneGap = line !== GAP && line.match(/_+/g)?.join() === GAP;
  return line
    .replace(hasLoneGap ? /[\\`*[<~]|&(?=#?\w+;)/g : /[\\`*[<~_]|&(?=#?\w+;)/g, '\\$&')
    .replace(/^[#>+=-]/, '\\$&')
    .replace(/^(\d+|[A-D])([.)])/, '$1\\$2');
}

const inline = new MarkdownIt();

const QUESTION_START = /^(?:#{1,6} *\**|\*\*)(?:Question|Q|问题|第) ?\d+ ?题?\**[.:：)]?\**/im;
// Without the s flag, a stray line separator makes these backtrack in quadratic time.
const OPTION = /^(?:[-*] +)?\**\(?([A-D])[).、]\**\s*(.+)$/s;
const ANSWER = /^\W*(?:Correct Answer|Answer|正确答案|答案)\W+([A-D])\b/i;
const EXPLANATION = /^\W*(?:Explanation|解析)\**[:：]\**\s*(.*)$/is;

/** Reads a quiz in Markdown, as this package or a stock Bindu quiz agent writes it. All of it, or nothing. */
export function fromMarkdown(markdown: string): Quiz | undefined {
  const [preamble = '', ...sections] = markdown.split(QUESTION_START);
  const questions = sections.flatMap((section) => questionFrom(section) ?? []);
  if (questions.length === 0 || questions.length < sections.length) return undefined;
  const title = /^\*\*(.+)\*\*$/m.exec(preamble) ?? /^# (?:📝 )?(?:Quiz: )?(.+)$/m.exec(preamble);
  const writer = /^Written (?:(offline)|by (.+)\.$)/m.exec(preamble);
  return {
    title: plain(title?.[1] ?? 'Quiz'),
    writer: writer?.[1] ?? (writer?.[2] && plain(writer[2])),
    questions,
  };
}

function questionFrom(section: string): Question | undefined {
  const lines = section
    .replace(/^(\*\*Explanation:\*\*)\s*\n(?=\p{L})/mu, '$1 ')
    .split('\n')
    .map((line) => line.trim());
  const firstOption = lines.findIndex((line) => OPTION.exec(line)?.[1] === 'A');
  const rest = lines.slice(firstOption);
  const find = (pattern: RegExp): string | undefined =>
    rest.map((line) => pattern.exec(line)?.[1]).find((found) => found !== undefined);
  return questionSchema.safeParse({
    question: plain(lines.slice(0, firstOption).join(' ')),
    options: rest.flatMap((line) => OPTION.exec(line)?.[2] ?? []).map(plain),
    answer: find(ANSWER)?.toUpperCase(),
    explanation: plain(find(EXPLANATION) ?? ''),
    quote: plain(find(/^> (.+)/) ?? ''),
    ...(rest.includes(`*${BEYOND_SOURCE}*`) ? { beyondSource: true } : {}),
  }).data;
}

function plain(text: string): string {
  return oneLine(inline.parseInline(text, {}).map(plainText).join(''));
}
