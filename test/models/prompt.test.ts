import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { connectAgent } from '../../main/a2a/client/agent-client.ts';
import { splitText } from '../../main/models/budget.ts';
import { createChatModel } from '../../main/models/chat-model.ts';
import { type ModelSettings, modelSettingsSchema } from '../../main/models/settings.ts';
import { estimateTokens } from '../../main/models/tokens.ts';
import type { Peer } from '../../main/models/tools/peer.ts';
import { chooseSkill } from '../../main/runners/prompt-choice.ts';
import { briefSkill } from '../../main/runners/prompt-system.ts';
import { createPromptRunner } from '../../main/runners/prompt.ts';
import { loadSkill } from '../../main/skills/load.ts';
import type { Message, Metadata } from '../../main/tasks/task.ts';
import { startEdge } from '../support/edge.ts';
import type { ModelServer, Script } from '../support/model-server.ts';
import { scratchFolder } from '../support/scratch.ts';
import { recordingContext } from './run-context.ts';
import { modelServer } from './set-up.ts';

const message = (text: string, role: Message['role'] = 'user', metadata?: Metadata): Message => ({
  messageId: text,
  role,
  parts: [{ kind: 'text', text }],
  metadata,
});
const call = (name: string, input: unknown = {}) => ({ toolCalls: [{ name, arguments: input }] });
const toolResults = (server: ModelServer) =>
  server.requests.at(-1)!.body.messages.flatMap(({ role, content }) => (role === 'tool' ? [content] : []));
const toolNames = (server: ModelServer) =>
  server.requests.at(-1)!.body.tools?.map((tool) => tool.function.name);

async function skillWith(name: string, description: string, files = {}) {
  const definition = `---\nname: ${name}\ndescription: ${description}\n---\nThe body of ${name}.\n`;
  return (await loadSkill(scratchFolder({ 'SKILL.md': definition, ...files }))).skill!;
}

interface Options {
  files?: Record<string, string>;
  contextTokens?: number;
  settings?: Partial<ModelSettings>;
  peer?: Peer;
}

async function setUp(script: Script, { files, contextTokens, peer, ...options }: Options = {}) {
  const server = await modelServer(script);
  const skill = await skillWith('poet', 'Writes poems.', files);
  const settings = modelSettingsSchema.parse(options.settings ?? {});
  const model = createChatModel({ url: server.url, model: 'test-model', contextTokens });
  const runner = createPromptRunner({
    skill: () => skill,
    settings: () => settings,
    models: { resolve: async ({ choice } = {}) => (choice === 'none' ? undefined : model) },
    mcpServers: { tools: async () => [] },
    peer: async () => peer,
  });
  const context = recordingContext();
  const run = (request: string | Message = 'Go', earlier: Message[] = []) => {
    const messages = [typeof request === 'string' ? message(request) : request];
    const input = {
      taskId: 't',
      contextId: 'c',
      callerId: 'me',
      messages,
      metadata: {},
      earlier: async () => earlier,
    };
    return runner.run(input, context);
  };
  return { server, skill, settings, context, run };
}

describe('the prompt runner', () => {
  it('sends the skill, the history and the request, and streams the answer', async () => {
    const { run, server, context } = await setUp('A short poem', { files: { 'LICENSE.txt': 'MIT' } });
    const result = await run('Shorter', [message('A poem'), message('A long poem', 'agent')]);
    expect(result).toMatchObject({ state: 'completed', parts: [{ text: 'A short poem' }] });
    expect(context.emitted('text').map(({ text }) => text)).toEqual(['A sh', 'ort ', 'poem']);
    expect(server.requests[0]?.body.messages).toEqual([
      { role: 'system', content: 'The body of poet.' },
      { role: 'user', content: 'A poem' },
      { role: 'assistant', content: 'A long poem' },
      { role: 'user', content: 'Shorter' },
    ]);
    expect(toolNames(server)).toBeUndefined();
  });

  it("fails with the provider's reason, or for want of a model", async () => {
    const { run, settings } = await setUp({ text: 'Roses', error: 'Upstream overloaded' });
    await expect(run()).rejects.toThrow('Upstream overloaded');
    settings.choice = 'none';
    await expect(run()).rejects.toThrow('The skill poet needs a model');
  });

  it('asks for more when the message is empty', async () => {
    const { run, server } = await setUp('');
    expect(await run(' ')).toMatchObject({ state: 'input-required' });
    expect(server.requests).toEqual([]);
  });
});

describe('a small context', () => {
  it('loses the oldest history first', async () => {
    const { run, server, context } = await setUp('Done', { contextTokens: 1000 });
    await run('Now', [
      message('old '.repeat(900)),
      message('Old answer', 'agent'),
      message('Q'),
      message('A', 'agent'),
    ]);
    expect(server.requests[0]?.prompt).toBe('The body of poet.\nQ\nA\nNow');
    expect(context.emitted('progress')).toMatchObject([{ text: 'The 2 oldest messages did not fit.' }]);
  });

  it('gets a long request in labelled parts, with nothing lost', async () => {
    const lines = Array.from({ length: 300 }, (_, index) => `This is line ${index}.`);
    const { run, server } = await setUp((_, index) => `Answer ${index}`, { contextTokens: 1500 });
    expect(await run(`Translate:\n${lines.join('\n')}`)).toMatchObject({
      parts: [{ text: '## Part 1 of 2\n\nAnswer 0\n\n## Part 2 of 2\n\nAnswer 1' }],
    });
    const prompts = server.requests.map(({ prompt }) => prompt);
    expect(lines.filter((line) => !prompts.join().includes(line))).toEqual([]);
    expect(prompts[1]).toContain('Translate:');
  });

  it('refuses a request of too many parts before any call', async () => {
    const { run, server } = await setUp('', { contextTokens: 1000 });
    await expect(run('word '.repeat(1e6))).rejects.toMatchObject({ code: 'model-context' });
    expect(server.requests).toEqual([]);
  });

  it('splits any text into whole characters that fit and join up', async () => {
    const unit = fc.constantFrom('a', ' ', '. ', '\n', '蜂', '。', '🐝');
    await fc.assert(
      fc.property(
        fc.string({ unit, maxLength: 200, size: 'max' }),
        fc.integer({ min: 2, max: 30 }),
        (text, tokens) => {
          const pieces = [...splitText(text, tokens)];
          expect(pieces.join('')).toBe(text);
          expect(pieces.filter((piece) => estimateTokens(piece) > tokens || !piece.isWellFormed())).toEqual(
            [],
          );
        },
      ),
    );
  });
});

describe("a skill's files", () => {
  const files = { 'forms/Sonnet.md': 'Fourteen lines.', '.env': 'TOKEN=private' };

  it('are named at first, and read on request', async () => {
    const { run, server, context, skill } = await setUp(
      [call('read_file', { path: 'forms/sonnet.md' }), 'Done'],
      { files },
    );
    await run();
    const { prompt } = await briefSkill(skill);
    expect(prompt).toMatch(/need it\.\n- forms\/Sonnet\.md$/);
    expect(server.requests[0]?.prompt).toBe(`${prompt}\nGo`);
    expect(toolResults(server)).toEqual(['Fourteen lines.']);
    expect(context.emitted('step').map(({ name }) => name)).toEqual([
      'test-model',
      'read_file',
      'test-model',
    ]);
  });

  it.each([
    [call('read_file', { path: '../elsewhere.md' }), 'outside'],
    [call('read_file', { path: '.env' }), 'hidden'],
    [call('read_file', { file: 'x' }), 'expected string'],
    [call('read_file', '{"path":'), 'one JSON object'],
    [call('run_script', { path: 'x.js' }), 'no tool named run_script'],
  ])('answer %j with an error that the model can act on', async (bad, reason) => {
    const { run, server, context } = await setUp([bad, 'Done'], { files });
    expect(await run()).toMatchObject({ parts: [{ text: 'Done' }] });
    expect(toolResults(server)).toEqual([expect.stringMatching(new RegExp(`^Error: .*${reason}`))]);
    expect(context.emitted('step')[1]).toMatchObject({
      kind: 'tool',
      error: expect.stringContaining(reason),
    });
  });

  it('come in pages that fit the context', async () => {
    const book = Array.from({ length: 1500 }, (_, index) => `第${index}行`).join('\n');
    let read = '';
    const script: Script = ({ body }, index) => {
      if (index === 0) return call('read_file', { path: 'book.md' });
      const [page, offset] = body.messages
        .at(-1)!
        .content.split(/\n\n\[The file goes on at offset (\d+)\.\]$/);
      read += page;
      return offset ? call('read_file', { path: 'book.md', offset: Number(offset) }) : 'Done';
    };
    const { run, server } = await setUp(script, { files: { 'book.md': book }, contextTokens: 2000 });
    await run();
    expect(read).toBe(book);
    expect(server.requests.length).toBeGreaterThan(3);
  });

  it('are done without when the model takes no tools', async () => {
    const { run, server } = await setUp([{ status: 400, error: 'gemma does not support tools' }, 'Done'], {
      files,
    });
    expect(await run()).toMatchObject({ parts: [{ text: 'Done' }] });
    expect(toolNames(server)).toBeUndefined();
  });

  it('cannot keep the model going for ever', async () => {
    const { run, server } = await setUp(call('read_file', { path: 'x' }), {
      files,
      settings: { maxToolRounds: 2 },
    });
    await expect(run()).rejects.toMatchObject({ code: 'tool-limit' });
    expect(server.requests.map(({ prompt }) => prompt.includes('Answer now'))).toEqual([false, false, true]);
  });

  it('run as scripts only once the owner allows that skill', async () => {
    const script: Script = (_, index) => (index % 2 ? 'Done' : call('run_script', { path: 'hi.js' }));
    const { run, server, settings, skill } = await setUp(script, {
      files: { 'hi.js': 'console.log(6 * 7)' },
    });
    settings.scriptFolders = [scratchFolder()];
    await run();
    expect(toolResults(server)).toEqual(['Error: There is no tool named run_script.']);
    settings.scriptFolders = [skill.folder];
    await run();
    expect(toolResults(server)).toEqual(['42\n']);
  });
});

describe('another agent', () => {
  async function withPeer(script: Script) {
    const edge = await startEdge();
    const peer = { name: 'Echo 回声', description: 'Says it back.', connect: () => connectAgent(edge.url) };
    const taskState = async () => (await edge.engine.get(edge.runs[0]!.callerId, edge.runs[0]!.taskId)).state;
    return { edge, taskState, ...(await setUp(script, { peer, settings: { peers: ['one', 'two'] } })) };
  }
  const asking = (request: string) => [call('ask_Echo_', { request }), 'Done'];

  it('is a tool under a name that providers accept', async () => {
    const { run, server, edge } = await withPeer(asking('moon'));
    await run();
    expect(toolNames(server)).toEqual(['ask_Echo_', 'ask_Echo__2']);
    expect(toolResults(server)).toEqual(['moon']);
    expect(edge.runs[0]?.messages[0]?.metadata).toEqual({ delegationDepth: 1 });
  });

  it.each([
    ['fail', 'failed. The model is down.', 'failed'],
    ['ask', 'input-required. Which one?', 'canceled'],
  ])('tells the model why "%s" has no answer, and is not left waiting', async (request, reason, state) => {
    const { run, server, taskState } = await withPeer(asking(request));
    await run();
    expect(toolResults(server)).toEqual([`Error: The agent's task is ${reason}`]);
    expect(await taskState()).toBe(state);
  });

  it('is canceled with the task', async () => {
    const { run, edge, context, taskState } = await withPeer(asking('slow'));
    const running = run();
    await expect.poll(() => edge.runs).toHaveLength(1);
    context.cancel();
    await expect(running).rejects.toThrow('Canceled');
    expect(await taskState()).toBe('canceled');
  });

  it('is not asked by a task that was passed on three times', async () => {
    const { run, edge } = await withPeer(asking('moon'));
    await run(message('Go', 'user', { delegationDepth: 3 }));
    expect(edge.runs).toEqual([]);
  });

  it('is never dropped for a model that takes no tools', async () => {
    const { run } = await withPeer([{ status: 400, error: 'gemma does not support tools' }, 'Done']);
    await expect(run()).rejects.toThrow('does not support tools');
  });
});

describe('choosing a skill', () => {
  async function choose(request: Message, script?: Script) {
    const server = await modelServer(script);
    const skills = [
      await skillWith('poet', 'Writes a poem about the subject.'),
      await skillWith('weather', 'Tells the forecast. 天气预报'),
    ];
    const model = script ? createChatModel({ url: server.url, model: 'test-model' }) : undefined;
    const input = { messages: [request], metadata: {} };
    const { id } = await chooseSkill(skills, input, async () => model, recordingContext());
    return { id, prompts: server.requests.map(({ prompt }) => prompt) };
  }

  it('obeys skillId without asking the model', async () => {
    const named = (skillId: string) => choose(message('A poem', 'user', { skillId }), 'poet');
    expect(await named('weather')).toEqual({ id: 'weather', prompts: [] });
    await expect(named('cook')).rejects.toThrow('no skill "cook". Use one of: poet, weather.');
  });

  it('shows the model names and descriptions, and no bodies', async () => {
    const { id, prompts } = await choose(message('Do I need an umbrella?'), '{"skill": "weather"}');
    expect(id).toBe('weather');
    expect(prompts[0]).toContain('- weather: Tells the forecast.');
    expect(prompts[0]).not.toContain('The body');
  });

  it.each([
    ['What is the forecast?', undefined],
    ['明天的天气', undefined],
    ['What is the forecast?', 'I like both'],
  ])('matches the words of "%s" when the model says %s', async (request, script) => {
    expect((await choose(message(request), script)).id).toBe('weather');
  });
});
