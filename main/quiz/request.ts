import { SkepError } from '../base/errors.ts';
import { messageText } from '../documents/message-text.ts';
import type { Message, Metadata, Part } from '../tasks/task.ts';
import { type QuizOptions, quizOptionsSchema } from './quiz.ts';

export interface QuizRequest extends QuizOptions {
  /** The text to ask about. */
  text: string;
  /** What the caller said about the quiz itself, such as "Make a quiz for ten-year-olds". */
  instruction?: string;
}

const MAX_INSTRUCTION_CHARS = 300;
const ENGLISH_ORDER =
  /^(hi[,!.]? |hello[,!.]? )?(please,? |(can|could|would) you (please )?)?((generate|make|create|write|give|build|prepare|produce|turn|i (need|want|would like))\b[^.:\n]{0,80}\b(quiz|questions?|mcqs?)\b|(quiz|test) (me|us)\b|(just |only )?\d+ (\w+ )?questions?(,? please)?\.?$)/i;
const CHINESE_ORDER =
  /^(请|請|帮|幫|给我|根据|根據|基于|生成|出)[^。：\n]{0,40}(测验|測驗|测试题|试题|选择题|選擇題|道题|道題|出题|出題)/;
/** An instruction runs to a colon, a line end, or the end of its sentence. */
const INSTRUCTION_END = /[:：\n。？]|[.?!]\s|$/;
const COUNT =
  /(\d+|\b[a-z]+|[一二两三四五六七八九十]+)(?:[- ](?:(?:easy|medium|hard|difficult|short|multiple[- ]choice|quiz) )*(?:questions?|mcqs?)\b| ?[道个個][^，。]{0,6}[题題])/i;
const STOCK_WORDS =
  /\b(please|generate|make|create|write|an?|quiz|questions?|easy|hard|multiple.choice|from|this|the|following|text)\b|请|根据下文|生成|出|道|简单的|较难的|选择题|测验/gi;
const NUMBER_WORDS = [
  'one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty'.split(
    ' ',
  ),
  '一 二 三 四 五 六 七 八 九 十 十一 十二 十三 十四 十五 十六 十七 十八 十九 二十'.split(' '),
];
const DIFFICULTY_WORDS = {
  easy: /\b(easy|simple|beginner)\b[\w -]{0,24}\b(quiz|questions?|mcqs?)\b|(简单|容易)的?.{0,3}[题测]/i,
  hard: /\b(hard|difficult|challenging|advanced)\b[\w -]{0,24}\b(quiz|questions?|mcqs?)\b|(困难|较难|很难|高难度)的?.{0,3}[题测]/i,
};

/**
 * What a task's messages ask for. Their texts add up, and a later count or difficulty replaces an earlier one.
 * Those come as words ("Make 5 hard questions") or as a data part `{count, difficulty}`.
 */
export async function readRequest(messages: Message[], signal?: AbortSignal): Promise<QuizRequest> {
  const texts: string[] = [];
  const instructions: string[] = [];
  const options: Metadata = {};
  for (const { parts } of messages.filter(({ role }) => role === 'user')) {
    const chosen: Metadata = {};
    for (const part of parts) {
      if (part.kind === 'data') {
        const { count, difficulty, ...content } = part.data;
        Object.assign(
          chosen,
          count === undefined ? {} : { count },
          difficulty === undefined ? {} : { difficulty },
        );
        texts.push(...stringsIn(content));
      } else if (part.kind === 'file') {
        texts.push(await messageText([part], signal));
      } else {
        const { instruction, text } = splitInstruction(part.text.trim(), parts);
        Object.assign(options, optionsIn(instruction));
        instructions.push(instruction);
        texts.push(text);
      }
    }
    Object.assign(options, chosen);
  }
  return {
    ...checkedOptions(options),
    text: texts.filter(Boolean).join('\n\n'),
    instruction: instructions.filter(saysMore).join(' ') || undefined,
  };
}

export function checkedOptions(options: unknown): QuizOptions {
  const { data, error } = quizOptionsSchema.safeParse(options);
  if (error) throw new SkepError('bad-quiz-options', error.issues[0]?.message ?? error.message);
  return data;
}

/** Whether an instruction that came without a text names something to ask about. */
export function namesTopic(instruction = ''): boolean {
  return /\b(about|on) (?!(this|that|these|it|the (text|following|attached|chapter|file))\b)\w|关于|關於|有关/i.test(
    instruction,
  );
}

function splitInstruction(text: string, parts: Part[]): { instruction: string; text: string } {
  const isCoverNote = text.length <= MAX_INSTRUCTION_CHARS && parts.some(({ kind }) => kind === 'file');
  if (isCoverNote) return { instruction: text, text: '' };

  const end = INSTRUCTION_END.exec(text)?.index ?? 0;
  const opening = text.slice(0, end);
  if (isOrder(opening)) return { instruction: opening.trim(), text: text.slice(end + 1).trim() };
  const lastLine = text.slice(text.lastIndexOf('\n') + 1);
  if (isOrder(lastLine)) return { instruction: lastLine, text: text.slice(0, -lastLine.length).trim() };
  return { instruction: '', text };
}

/** "Write 5 hard questions" would only confuse a model that is being asked for two. */
function saysMore(instruction: string): boolean {
  return /\p{L}/u.test(instruction.replace(STOCK_WORDS, ''));
}

function isOrder(words: string): boolean {
  return words.length <= MAX_INSTRUCTION_CHARS && (ENGLISH_ORDER.test(words) || CHINESE_ORDER.test(words));
}

function optionsIn(instruction: string): Metadata {
  const said = COUNT.exec(instruction)?.[1]?.toLowerCase().replace('两', '二') ?? '';
  const spelled = Math.max(...NUMBER_WORDS.map((words) => words.indexOf(said) + 1));
  const count = /^\d/.test(said) ? said : spelled;
  const [difficulty] = Object.entries(DIFFICULTY_WORDS).find(([, words]) => words.test(instruction)) ?? [];
  return { ...(count ? { count } : {}), ...(difficulty ? { difficulty } : {}) };
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
