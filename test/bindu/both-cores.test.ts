import { randomUUID } from 'node:crypto';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectAgent } from '../../main/a2a/client/agent-client.ts';
import { listen } from '../../main/base/listen.ts';
import { admitCaller } from '../support/access.ts';
import { QUIZ_SKILL } from '../support/host.ts';
import { CORES, resultOf, startAgentOn } from './support.ts';

const CHAPTER = `Photosynthesis takes place in the chloroplast. Chlorophyll absorbs sunlight in the thylakoid membrane.
The Calvin cycle fixes carbon dioxide in the stroma. Rubisco is the enzyme that captures carbon dioxide.
Stomata let gases pass through the epidermis of a leaf. Guard cells open the stomata at dawn.
Xylem carries water from the roots to the leaves. Phloem carries sucrose from the leaves to the fruit.
Mitochondria release energy from glucose during respiration. Starch is stored in the amyloplast of a tuber.
Cellulose strengthens the wall of every plant cell. Auxin makes a shoot bend towards the light.
Ethylene makes a tomato ripen after the harvest. Pollen travels from the anther to the stigma.
The cuticle keeps a leaf from losing water. Nitrogen enters the root hairs as nitrate from the soil.`;

const rpc = (method: string, params: object) =>
  JSON.stringify({ jsonrpc: '2.0', id: randomUUID(), method, params });
const sendBody = () =>
  rpc('message/send', {
    message: {
      ...{ kind: 'message', role: 'user', parts: [{ kind: 'text', text: 'hello' }] },
      ...{ messageId: randomUUID(), taskId: randomUUID(), contextId: randomUUID() },
    },
    configuration: { acceptedOutputModes: [] },
  });
const post = (url: string, body: string, headers = {}) =>
  fetch(url, { method: 'POST', body, headers: { 'content-type': 'application/json', ...headers } });

describe.for(CORES)('on the %s core', (core) => {
  test("a signed Chinese request gets a result signed with the agent's own key", async (context) => {
    const { ask, client, agent, logged } = await startAgentOn(core, context);
    const task = await ask('光合作用 😀 "引号"\x7f');
    expect(resultOf(task)).toBe('光合作用 😀 "引号"\x7f');
    expect(client.profile).toMatchObject({ did: agent.record.did, publicKey: agent.identity.publicKey });
    expect(client.verify(task)).toBe('verified');
    expect(await logged()).toEqual(['completed']);
  });

  test('the quiz skill gives ten questions', async (context) => {
    const { ask } = await startAgentOn(core, context, { folders: [QUIZ_SKILL], prepare: undefined });
    expect(resultOf(await ask(CHAPTER)).match(/^### Question \d+/gm)).toHaveLength(10);
  });

  test('only an admitted caller with a right signature and scope gets in', async (context) => {
    const { agent, host, logged } = await startAgentOn(core, context);
    const caller = await admitCaller(host.access, 'caller');
    const reader = await admitCaller(host.access, 'reader', { scopes: ['agent:read'] });
    const body = sendBody();
    const stream = body.replace('message/send', 'message/stream');

    expect(await (await post(agent.url!, body)).json()).toMatchObject({ error: { code: -32009 } });
    expect((await post(agent.url!, sendBody(), caller.headers(body))).status).toBe(403);
    // The Python core checks no scope on a stream, so there a token that cannot write counts as no token.
    expect((await post(agent.url!, stream, reader.headers(stream))).status).toBe(
      core === 'bindu' ? 401 : 403,
    );
    expect(await logged()).toEqual([]);

    expect((await post(agent.url!, body, caller.headers(body))).status).toBe(200);
    await host.access.callers.remove('caller');
    const late = sendBody();
    expect((await post(agent.url!, late, caller.headers(late))).status).toBe(401);
    await expect.poll(logged).toEqual(['completed']);
  });

  test('an open agent needs no credentials', async (context) => {
    const { agent } = await startAgentOn(core, context, { overrides: { auth: 'open' } });
    const client = await connectAgent(agent.url!);
    expect(resultOf(await client.ask({ parts: [{ kind: 'text', text: 'hello' }] }))).toBe('hello');
  });

  test('a failing, late or oversize task fails alone', async (context) => {
    const { ask, logged, agent } = await startAgentOn(core, context, { overrides: { auth: 'open' } });
    const failed = await ask('fail');
    expect(failed.status.state).toBe('failed');
    expect(JSON.stringify(failed)).toContain('The model said {no}.');

    await agent.configure({ taskTimeoutSeconds: 1 });
    expect((await ask('wait 600')).status.state).toBe('failed');
    await agent.configure({ taskTimeoutSeconds: null });

    // The Python core cannot pass on more than 4 MiB, so that task never reaches the host's log.
    const oversize = core === 'bindu' ? [] : ['completed'];
    expect((await ask('x'.repeat(5_000_000))).status.state).toBe(oversize[0] ?? 'failed');

    expect(resultOf(await ask('still here'))).toBe('still here');
    expect(await logged()).toEqual(['failed', 'failed', ...oversize, 'completed']);
    expect(agent.restarts).toBe(0);
  });

  test('a question is answered in the same task, and its context is remembered', async (context) => {
    const { ask, logged } = await startAgentOn(core, context);
    const { id: taskId, contextId, status } = await ask('ask');
    expect(status.state).toBe('input-required');
    expect(resultOf(await ask('this', { taskId, contextId }))).toBe('ask|Which one?|this');
    expect(resultOf(await ask('next', { contextId }))).toBe('ask|Which one?|this|ask|Which one?|this|next');
    expect(await logged()).toEqual(['completed', 'completed']);
  });

  test('stop closes the port, and a taken port is named', async (context) => {
    const { agent } = await startAgentOn(core, context);
    const { port } = agent;
    await agent.stop();
    const squatter = createServer();
    onTestFinished(() => void squatter.close());
    await listen(squatter, '127.0.0.1', port!);
    await expect(agent.start()).rejects.toThrow(`Port ${port} is in use`);
    expect(agent).toMatchObject({ state: 'failed', failure: { freePort: expect.any(Number) } });
  });
});
