import { SkepError, codeOf } from '../base/errors.ts';
import { messageText } from '../documents/message-text.ts';
import { promptBudget, splitText } from '../models/budget.ts';
import { CONTEXT_REMEDY, ModelError } from '../models/failure.ts';
import type { ChatMessage } from '../models/model.ts';
import type { Models } from '../models/models.ts';
import type { ModelSettings } from '../models/settings.ts';
import { estimatePromptTokens, estimateTokens, headOf } from '../models/tokens.ts';
import { type Conversation, converse } from '../models/tools/loop.ts';
import type { McpServers } from '../models/tools/mcp-servers.ts';
import { type Peer, peerTool } from '../models/tools/peer.ts';
import { readFileTool } from '../models/tools/read-file.ts';
import { runScriptTool } from '../models/tools/run-script.ts';
import type { Tool } from '../models/tools/tool.ts';
import type { Skill } from '../skills/skill.ts';
import type { RunContext, RunInput, Runner } from '../tasks/runner.ts';
import { briefSkill } from './prompt-system.ts';

/** Every turn pays for its history again, so even a vast context gets no more than this. */
const HISTORY_TOKENS = 32_000;
const MOST_PARTS = 20;
const LEAST_PART_TOKENS = 300;
const REMINDER_TOKENS = 60;

/** The getters are read at the start of each task, so edits reach a running agent. */
export interface PromptRunnerOptions {
  skill: () => Skill;
  settings: () => ModelSettings;
  models: Pick<Models, 'resolve'>;
  mcpServers: Pick<McpServers, 'tools'>;
  /** Reaches an entry of `settings().peers`. An agent that no longer exists is undefined. */
  peer: (id: string) => Promise<Peer | undefined>;
}

/** Answers with a model that has the skill as its instructions. */
export function createPromptRunner(options: PromptRunnerOptions): Runner {
  return {
    async run(input, context) {
      const [skill, settings] = [options.skill(), options.settings()];
      const model = await options.models.resolve(settings);
      if (!model) {
        const remedy = 'Set one up in Settings, or set SKEP_MODEL_URL or OPENROUTER_API_KEY.';
        throw new SkepError('no-model', `The skill ${skill.name} needs a model. ${remedy}`);
      }
      const request = await messageText(input.messages.at(-1)?.parts ?? [], context.signal);
      if (!request.trim())
        return { state: 'input-required', prompt: 'The message is empty. What should I do?' };

      const { prompt, files } = await briefSkill(skill);
      const granted = await grantedTools(options, skill, input);
      const conversation: Conversation = {
        model,
        messages: [{ role: 'system', content: prompt }],
        tools: files.length > 0 ? [readFileTool(skill.folder), ...granted] : granted,
        maxToolRounds: settings.maxToolRounds,
      };
      const text = await answer(conversation, request, input, context).catch((error: unknown) => {
        // Tools that the owner attached matter to the result. The skill's reading matter may not.
        if (granted.length > 0 || files.length === 0 || !refusesTools(error)) throw error;
        context.emit({
          type: 'progress',
          text: "This model takes no tools, so it cannot read the skill's files.",
        });
        return answer({ ...conversation, tools: [] }, request, input, context);
      });
      return { state: 'completed', parts: [{ kind: 'text', text }], metadata: { model: model.label } };
    },
  };
}

async function grantedTools(options: PromptRunnerOptions, skill: Skill, input: RunInput): Promise<Tool[]> {
  const { scriptFolders, mcpServers, peers } = options.settings();
  const [served, reached] = await Promise.all([
    Promise.all(mcpServers.map((id) => options.mcpServers.tools(id))),
    Promise.all(peers.map((id) => options.peer(id))),
  ]);
  return [
    ...(scriptFolders.includes(skill.folder) ? [runScriptTool(skill.folder)] : []),
    ...served.flat(),
    ...reached.flatMap((peer) => (peer ? [peerTool(peer, input)] : [])),
  ];
}

function refusesTools(error: unknown): boolean {
  return error instanceof ModelError && error.status !== undefined && /\btools?\b/i.test(error.message);
}

/** The instructions are never trimmed. History gives way first, and then the request is split. */
async function answer(
  base: Conversation,
  request: string,
  input: RunInput,
  context: RunContext,
): Promise<string> {
  const room = promptBudget(base.model) - estimatePromptTokens(base);
  const spare = room - estimateTokens(request);
  if (spare < 0 && request !== headOf(request, LEAST_PART_TOKENS))
    return answerInParts(base, request, room, context);
  const history = await recentHistory(input, Math.min(spare, HISTORY_TOKENS), context);
  return converse(
    { ...base, messages: [...base.messages, ...history, { role: 'user', content: request }] },
    context,
  );
}

async function recentHistory(input: RunInput, tokens: number, context: RunContext): Promise<ChatMessage[]> {
  const past = [...(await input.earlier()), ...input.messages.slice(0, -1)];
  const kept: ChatMessage[] = [];
  for (const { role, parts } of past.toReversed()) {
    const content = await messageText(parts, context.signal).catch((error: unknown) => {
      if (codeOf(error) !== 'unreadable-document') throw error;
      return '[A file that could not be read.]';
    });
    const message: ChatMessage = role === 'user' ? { role, content } : { role: 'assistant', content };
    tokens -= estimatePromptTokens({ messages: [message] });
    if (tokens < 0) break;
    kept.unshift(message);
  }
  // Many chat templates refuse a conversation that the assistant opens.
  while (kept[0]?.role === 'assistant') kept.shift();
  if (kept.length < past.length) {
    context.emit({ type: 'progress', text: `The ${past.length - kept.length} oldest messages did not fit.` });
  }
  return kept;
}

async function answerInParts(
  base: Conversation,
  request: string,
  room: number,
  context: RunContext,
): Promise<string> {
  const { label, contextTokens } = base.model;
  const partTokens = room - 3 * REMINDER_TOKENS;
  const parts =
    partTokens < LEAST_PART_TOKENS ? [] : [...splitText(request, partTokens).take(MOST_PARTS + 1)];
  if (parts.length === 0 || parts.length > MOST_PARTS) {
    const cause = `The request does not fit beside the skill in the ${contextTokens} tokens of ${label}, even in ${MOST_PARTS} parts.`;
    throw new ModelError('model-context', `${cause} ${CONTEXT_REMEDY}`);
  }
  context.emit({
    type: 'progress',
    text: `The request is too long for ${label}, so it goes in ${parts.length} parts.`,
  });

  // What is asked of a long text stands at its start or its end.
  const reminder = `It begins: ${headOf(request, REMINDER_TOKENS)}…\nIt ends: …${request.slice(-REMINDER_TOKENS).toWellFormed()}`;
  let result = '';
  for (const [index, part] of parts.entries()) {
    const place = `${index + 1} of ${parts.length}`;
    const heading = `${index > 0 ? '\n\n' : ''}## Part ${place}\n\n`;
    context.emit({ type: 'text', text: heading });
    const content = `Answer for part ${place} of a long request.\n${reminder}\n\nPart ${place}:\n${part}`;
    result +=
      heading +
      (await converse({ ...base, messages: [...base.messages, { role: 'user', content }] }, context));
  }
  return result;
}
