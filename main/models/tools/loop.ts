import { z } from 'zod';
import { SkepError, messageOf } from '../../base/errors.ts';
import type { RunContext } from '../../tasks/runner.ts';
import { promptBudget } from '../budget.ts';
import { reasonOf } from '../failure.ts';
import type { ChatMessage, Model, ToolCall } from '../model.ts';
import { estimatePromptTokens, headOf } from '../tokens.ts';
import type { Tool } from './tool.ts';

const CALLS_PER_ROUND = 16;
const RESULT_TOKENS = { least: 200, most: 8000 };
const CUT_NOTE = '\n[The rest was cut off.]';
const NO_MORE_TOOLS = 'No more tool calls are allowed. Answer now with what you have.';

export interface Conversation {
  model: Model;
  messages: ChatMessage[];
  tools: Tool[];
  maxToolRounds: number;
}

/** Lets the model call tools until it answers. What it writes streams out as it comes. */
export async function converse(conversation: Conversation, context: RunContext): Promise<string> {
  const { model, maxToolRounds } = conversation;
  const messages = [...conversation.messages];
  const tools = withWireNames(conversation.tools);
  const onText = (text: string): void => context.emit({ type: 'text', text });
  const room = (): number => promptBudget(model) - estimatePromptTokens({ messages, tools });

  for (let round = 1; ; round++) {
    const { text, toolCalls } = await model.complete({ messages, tools, onText }, context);
    if (toolCalls.length === 0) return text;
    if (round > maxToolRounds) {
      const remedy = "Raise the limit in the agent's settings, or ask for less.";
      throw new SkepError(
        'tool-limit',
        `The model had no answer after ${maxToolRounds} tool rounds. ${remedy}`,
      );
    }
    if (text) onText('\n\n');

    const calls = toolCalls.slice(0, CALLS_PER_ROUND);
    // Servers refuse a history that holds malformed arguments.
    const echoed = calls.map((call) => ({ ...call, arguments: JSON.stringify(inputOf(call) ?? {}) }));
    messages.push({ role: 'assistant', content: text, toolCalls: echoed });
    forgetResults(messages, () => room() < RESULT_TOKENS.least * calls.length);
    const share = Math.floor(room() / calls.length);
    const maxTokens = Math.min(RESULT_TOKENS.most, Math.max(RESULT_TOKENS.least, share));
    for (const call of calls) {
      const result = await callTool(tools, call, maxTokens, context);
      const head = headOf(result, maxTokens);
      messages.push({ role: 'tool', toolCallId: call.id, content: head === result ? head : head + CUT_NOTE });
    }
    if (round === maxToolRounds) messages.push({ role: 'user', content: NO_MORE_TOOLS });
  }
}

/** Providers take only distinct names of up to 64 ASCII letters, digits, hyphens and underscores. */
function withWireNames(tools: Tool[]): Tool[] {
  const taken = new Set<string>();
  return tools.map((tool) => {
    const base = tool.name.replace(/[^\w-]+/g, '_').slice(0, 60);
    let name = base;
    for (let copy = 2; taken.has(name); copy++) name = `${base}_${copy}`;
    taken.add(name);
    return { ...tool, name };
  });
}

function forgetResults(messages: ChatMessage[], isCrowded: () => boolean): void {
  for (const [index, message] of messages.entries()) {
    if (message.role === 'tool' && isCrowded())
      messages[index] = { ...message, content: '[Removed for room.]' };
  }
}

function inputOf(call: ToolCall): Record<string, unknown> | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(call.arguments || '{}'));
  } catch {
    return undefined;
  }
}

async function callTool(
  tools: Tool[],
  call: ToolCall,
  maxTokens: number,
  { signal, emit }: RunContext,
): Promise<string> {
  const startedAt = performance.now();
  const report = (failure?: { error: string }): void => {
    const durationMs = Math.round(performance.now() - startedAt);
    emit({ type: 'step', kind: 'tool', name: call.name, durationMs, ...failure });
  };
  try {
    const tool = tools.find(({ name }) => name === call.name);
    if (!tool) throw new Error(`There is no tool named ${call.name}.`);
    const input = inputOf(call);
    if (!input) throw new Error('The arguments must be one JSON object.');
    const result = await tool.call(input, { signal, maxTokens });
    report();
    return result || '[No output.]';
  } catch (error) {
    signal.throwIfAborted();
    report({ error: reasonOf(messageOf(error), []) });
    return `Error: ${messageOf(error)}`;
  }
}
