import { parseSseStream } from '@a2a-js/sdk';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Refusal } from '../../main/a2a/http.ts';
import { textOf } from '../../main/tasks/task.ts';
import { binduSending, rpcBody, sending, startEdge, type Json } from '../support/edge.ts';

async function* frames(response: Response): AsyncGenerator<Json> {
  for await (const { data } of parseSseStream(response)) yield JSON.parse(data);
}

const getJson = async (url: string, init?: RequestInit): Promise<Json> => (await fetch(url, init)).json();
const v1Message = (text: string, extra = {}) => ({
  message: { messageId: crypto.randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...extra },
});

describe('A2A 0.3', () => {
  test('a send waits for its result, unless told not to', async () => {
    const { rpc, release } = await startEdge();
    const { result } = await rpc('message/send', sending('hello'));
    expect(result).toMatchObject({
      kind: 'task',
      status: { state: 'completed' },
      history: [{ kind: 'message', role: 'user', taskId: result.id, contextId: result.contextId }],
      artifacts: [{ name: 'result', parts: [{ kind: 'text', text: 'hello' }] }],
    });

    const { id, status } = (await rpc('message/send', sending('slow', {}, { blocking: false }))).result;
    expect(status.state).toBe('submitted');
    release();
    await expect.poll(async () => (await rpc('tasks/get', { id })).result.status.state).toBe('completed');
  });

  test('a question is answered on the same task, and later tasks see the context and their references', async () => {
    const { rpc, runs } = await startEdge();
    const asked = (await rpc('message/send', sending('ask'))).result;
    expect(asked.status).toMatchObject({
      state: 'input-required',
      message: { parts: [{ text: 'Which one?' }] },
    });
    // This shape fits Bindu too, but the task was begun in 0.3.
    const answer = sending(
      'blue',
      { taskId: asked.id, contextId: asked.contextId },
      { acceptedOutputModes: [] },
    );
    const done = (await rpc('message/send', answer)).result;
    expect(done).toMatchObject({ id: asked.id, contextId: asked.contextId, status: { state: 'completed' } });
    expect((await rpc('tasks/get', { id: done.id, historyLength: 1 })).result.history).toMatchObject([
      { parts: [{ text: 'blue' }] },
    ]);

    await rpc('message/send', sending('next', { contextId: done.contextId }));
    await rpc('message/send', sending('other', { referenceTaskIds: [done.id] }));
    for (const run of runs.slice(-2)) {
      expect((await run.earlier()).map(({ parts }) => textOf(parts))).toEqual([
        'ask',
        'Which one?',
        'blue',
        'blue',
      ]);
    }
  });

  test('a repeated messageId returns the first task and runs nothing', async () => {
    const { rpc, runs } = await startEdge();
    const params = sending('once');
    const replies = await Promise.all([1, 2, 3].map(() => rpc('message/send', params)));
    expect(new Set(replies.map(({ result }) => result.id)).size).toBe(1);
    expect(runs).toHaveLength(1);
  });

  test('a resubscription starts from the stored task, with the text so far', async () => {
    const { post, release } = await startEdge();
    let id = '';
    for await (const { result } of frames(await post(rpcBody('message/stream', sending('slow'))))) {
      id ||= result.id;
      if (result.kind === 'artifact-update') break;
    }
    const seen = [];
    for await (const { result } of frames(await post(rpcBody('tasks/resubscribe', { id })))) {
      seen.push(result);
      if (result.kind === 'artifact-update') release();
    }
    expect(seen).toMatchObject([
      { kind: 'task', status: { state: 'working' } },
      { append: false, lastChunk: false, artifact: { parts: [{ text: 'one ' }] } },
      { append: true, lastChunk: false, artifact: { parts: [{ text: 'two' }] } },
      { append: false, lastChunk: true, artifact: { parts: [{ text: 'one two' }] } },
      { kind: 'status-update', status: { state: 'completed' }, final: true },
    ]);
  });

  test('each fault has its own code', async () => {
    const { rpc, post } = await startEdge();
    const { id } = (await rpc('message/send', sending('hello'))).result;
    const codeOf = async (body: string, headers = {}) =>
      ((await (await post(body, headers)).json()) as Json).error.code;
    const refusedStream = await post(rpcBody('tasks/resubscribe', { id: 'none' }), {
      accept: 'text/event-stream',
    });
    expect(await Array.fromAsync(frames(refusedStream))).toMatchObject([{ error: { code: -32001 } }]);
    expect(await codeOf('{')).toBe(-32700);
    expect(await codeOf('[]')).toBe(-32600);
    expect(await codeOf('{"jsonrpc":"1.0","method":"tasks/get"}')).toBe(-32600);
    expect(await codeOf(rpcBody('constructor', {}))).toBe(-32601);
    expect(await codeOf(rpcBody('tasks/get', { id: 'none' }))).toBe(-32001);
    expect(await codeOf(rpcBody('message/send', sending('x', { taskId: 'none' })))).toBe(-32001);
    expect(await codeOf(rpcBody('tasks/cancel', { id }))).toBe(-32002);
    expect(await codeOf(rpcBody('message/send', sending('x', { taskId: id })))).toBe(-32004);
    expect(await codeOf(rpcBody('GetTask', { id }), { 'a2a-version': '7.0' })).toBe(-32009);
    expect((await rpc('message/send', sending('x', { parts: [{ kind: 'text', text: 5 }] }))).error).toEqual({
      code: -32602,
      message: 'message.parts[0].text: Invalid input: expected string, received number.',
    });
  });
});

describe('A2A 1.0', () => {
  test('every kind of part reaches the runner and comes back', async () => {
    const { rpc, runs } = await startEdge();
    const parts = [
      { text: 'hi' },
      { raw: 'aGk=', filename: 'a.txt', mediaType: 'text/plain' },
      { data: { snake_key: null } },
      { data: [1] },
    ];
    const { task } = (await rpc('SendMessage', v1Message('', { parts }))).result;
    expect(task).toMatchObject({ status: { state: 'TASK_STATE_COMPLETED' }, artifacts: [{ parts }] });
    expect(JSON.stringify(task)).not.toContain('"kind"');
    expect(runs[0]?.messages[0]?.parts).toMatchObject([
      { kind: 'text' },
      { kind: 'file', file: { bytes: 'aGk=', name: 'a.txt', mimeType: 'text/plain' } },
      { kind: 'data', data: { snake_key: null } },
      { kind: 'data', data: { value: [1] } },
    ]);
  });

  test('pages hold each task once, newest first, even while new ones arrive', async () => {
    const { rpc, url } = await startEdge();
    const send = async (text: string) => (await rpc('SendMessage', v1Message(text))).result.task.id;
    const ids = [];
    for (const text of ['a', 'b', 'ask', 'd', 'e']) ids.unshift(await send(text));
    const listed = [];
    let pageToken = '';
    do {
      const { result: page, error } = await rpc('ListTasks', { pageSize: 2, pageToken });
      expect(error).toBeUndefined();
      listed.push(...page.tasks);
      pageToken = page.nextPageToken;
      await send('newer');
    } while (pageToken);
    expect(listed.map((task) => task.id)).toEqual(ids);
    expect(listed[0]).not.toHaveProperty('artifacts');
    expect(await getJson(`${url}/tasks?status=TASK_STATE_INPUT_REQUIRED&pageSize=9`)).toMatchObject({
      tasks: [{ id: ids[2] }],
      totalSize: 1,
    });
    expect((await rpc('ListTasks', { pageToken: 'x' })).error.code).toBe(-32602);
  });

  test('a subscription stays open across pauses until the task ends', async () => {
    const { rpc, post } = await startEdge();
    const { id } = (await rpc('SendMessage', v1Message('ask'))).result.task;
    const answers = ['ask', 'blue'];
    const states = [];
    for await (const { result } of frames(await post(rpcBody('SubscribeToTask', { id })))) {
      const state = (result.task ?? result.statusUpdate)?.status.state.replace('TASK_STATE_', '');
      if (state) states.push(state);
      if (state === 'INPUT_REQUIRED') await rpc('SendMessage', v1Message(answers.shift()!, { taskId: id }));
    }
    expect(states).toEqual(['INPUT_REQUIRED', 'WORKING', 'INPUT_REQUIRED', 'WORKING', 'COMPLETED']);
  });

  test('HTTP+JSON errors carry their status and reason', async () => {
    const { url } = await startEdge();
    const response = await fetch(`${url}/tasks/none`);
    expect(response.status).toBe(404);
    expect(await response.json()).toMatchObject({
      error: { code: 404, status: 'NOT_FOUND', details: [{ reason: 'TASK_NOT_FOUND' }] },
    });
  });
});

describe("Bindu's dialect", () => {
  test('the caller names the task, polls it by taskId and reads snake_case', async () => {
    const { rpc } = await startEdge();
    const params = binduSending('', { parts: [{ kind: 'data', data: { camelKey: 1 } }] });
    const { taskId, contextId } = params.message;
    expect((await rpc('message/send', params)).result).toMatchObject({
      id: taskId,
      context_id: contextId,
      status: { state: 'submitted' },
      history: [{ message_id: params.message.messageId, task_id: taskId }],
    });
    await expect
      .poll(async () => (await rpc('tasks/get', { task_id: taskId, historyLength: 0 })).result)
      .toMatchObject({
        history: [{}],
        artifacts: [{ artifact_id: taskId, parts: [{ data: { camelKey: 1 } }] }],
      });
  });

  test('continuation, lists, feedback and clearing', async () => {
    const { rpc } = await startEdge();
    const first = binduSending('ask', {}, { blocking: true });
    const { taskId, contextId } = first.message;
    await rpc('message/send', first);
    const done = await rpc('message/send', binduSending('blue', { taskId, contextId }, { blocking: true }));
    expect(done.result).toMatchObject({ context_id: contextId, status: { state: 'completed' } });
    const second = (await rpc('message/send', binduSending('two', { contextId }, { blocking: true }))).result;

    expect((await rpc('tasks/list', {})).result).toMatchObject([{ id: taskId }, { id: second.id }]);
    expect((await rpc('contexts/list', {})).result).toEqual([
      { context_id: contextId, task_count: 2, task_ids: [taskId, second.id] },
    ]);
    expect((await rpc('tasks/feedback', { taskId, feedback: 'Good', rating: 5 })).result.task_id).toBe(
      taskId,
    );
    expect((await rpc('tasks/get', { taskId })).result.metadata.feedback).toEqual({
      text: 'Good',
      rating: 5,
    });
    await rpc('contexts/clear', { contextId });
    expect((await rpc('tasks/get', { taskId })).error.code).toBe(-32001);
  });

  test('stream frames have no envelope', async () => {
    const { post } = await startEdge();
    const params = binduSending('hello');
    const task_id = params.message.taskId;
    expect(await Array.fromAsync(frames(await post(rpcBody('message/stream', params))))).toMatchObject([
      { kind: 'status-update', task_id, status: { state: 'submitted' } },
      { kind: 'status-update', task_id, status: { state: 'working' } },
      { kind: 'artifact-update', task_id, last_chunk: true },
      { kind: 'status-update', task_id, status: { state: 'completed' }, final: true },
    ]);
  });
});

test('the public routes describe the agent as it now is', async () => {
  const { url, agent, rpc, admit } = await startEdge();
  const { did, publicKey } = agent.identity;
  const card = (headers = {}) => getJson(`${url}/.well-known/agent-card.json`, { headers });
  expect(await card()).toMatchObject({
    name: 'Echo',
    version: '1.2.0',
    protocolVersion: '0.3.0',
    url,
  });
  expect(await card()).not.toHaveProperty('security');
  expect((await getJson(`${url}/.well-known/agent.json`)).capabilities.extensions[0].uri).toBe(did);
  expect((await getJson(`${url}/health`)).application.agent_did).toBe(did);
  expect((await getJson(`${url}/did/resolve?did=${did}`)).authentication[0].publicKeyBase58).toBe(publicKey);
  expect((await fetch(`${url}/did/resolve?did=did:bindu:other`)).status).toBe(404);
  expect(await getJson(`${url}/agent/skills`)).toMatchObject({ total: 1, skills: [{ id: 'echo-v1' }] });
  expect(await getJson(`${url}/agent/skills/echo`)).toMatchObject({
    author: 'Skep',
    has_documentation: true,
  });
  expect(await (await fetch(`${url}/agent/skills/echo-v1/documentation`)).text()).toBe('name: echo\n');
  expect((await getJson(`${url}/agent/skills/none`)).error.code).toBe(-32030);
  expect((await rpc('agent/getAuthenticatedExtendedCard', {})).error.code).toBe(-32007);

  await rpc('message/send', sending('fail'));
  const metrics = await (await fetch(`${url}/metrics`)).text();
  expect(metrics).toContain('http_requests_total{method="GET",endpoint="/agent/skills/{id}",status="404"} 1');
  expect(metrics).toContain(`agent_tasks_completed_total{agent_id="${did}",status="failed"} 1`);

  agent.settings.auth = 'signed';
  const extended = (await rpc('GetExtendedAgentCard', {}, await admit('caller'))).result;
  expect(extended.capabilities.extensions.at(-1).params).toEqual({ 'echo-v1': { author: 'Skep' } });
  expect((await card()).securitySchemes.did.flows.clientCredentials.tokenUrl).toBe(`${url}/oauth2/token`);
  expect((await card({ 'a2a-version': '1.0' })).securitySchemes.did).toHaveProperty('oauth2SecurityScheme');
});

test('what the card does not offer is refused before any work', async () => {
  const { url, rpc, runs } = await startEdge({ settings: { streaming: false, pushNotifications: false } });
  expect((await getJson(url)).capabilities).toMatchObject({ streaming: false, pushNotifications: false });
  expect((await rpc('message/stream', sending('x'))).error.code).toBe(-32004);
  expect((await rpc('message/send', sending('x', {}, { pushNotificationConfig: { url } }))).error.code).toBe(
    -32003,
  );
  expect(runs).toEqual([]);
});

test('a plugin adds routes and card entries, and admits the work of every dialect', async () => {
  const { url, post, runs } = await startEdge({
    plugins: [
      {
        routes: [{ method: 'GET', path: '/price', handle: () => ({ body: { price: 1 } }) }],
        cardExtensions: () => [{ uri: 'urn:test:price', description: 'Costs a coin.' }],
        async admit({ request }) {
          if (!request.headers.coin)
            throw new Refusal({ status: 402, headers: { price: '1' }, body: { pay: true } });
          return { metadata: { paid: true }, headers: { receipt: 'r' } };
        },
      },
    ],
  });
  expect(await getJson(`${url}/price`)).toEqual({ price: 1 });
  expect(await (await fetch(url)).text()).toContain('urn:test:price');
  for (const response of await Promise.all([
    ...['message/send', 'message/stream'].flatMap((method) =>
      [sending('x'), binduSending('x')].map((params) => post(rpcBody(method, params))),
    ),
    ...['SendMessage', 'SendStreamingMessage'].map((method) => post(rpcBody(method, v1Message('x')))),
    ...['/message:send', '/message:stream'].map((path) => post(JSON.stringify(v1Message('x')), {}, path)),
  ])) {
    expect([response.status, response.headers.get('price'), await response.json()]).toEqual([
      402,
      '1',
      { pay: true },
    ]);
  }
  expect(runs).toEqual([]);

  const paid = await post(rpcBody('message/send', sending('x')), { coin: '1' });
  expect(paid.headers.get('receipt')).toBe('r');
  expect(await paid.json()).toMatchObject({ result: { metadata: { paid: true } } });
});

test('no request, however it is mangled, ends in an internal error', async () => {
  const { rpc, logged } = await startEdge();
  const taskId = (await rpc('message/send', sending('ask'))).result.id;
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string({ unit: 'binary' }), fc.constant(taskId));
  const some = (fields: Record<string, fc.Arbitrary<unknown>>) =>
    fc.oneof({ arbitrary: fc.record(fields, { requiredKeys: [] }), weight: 5 }, junk);
  const part = some({
    kind: fc.constantFrom('text', 'data', 'file'),
    text: junk,
    data: junk,
    raw: junk,
    metadata: junk,
  });
  const message = some({
    messageId: fc.uuid(),
    role: fc.constantFrom('user', 'ROLE_USER'),
    parts: fc.array(part, { maxLength: 2 }),
    taskId: junk,
    context_id: junk,
  });
  const params = some({
    message,
    id: junk,
    taskId: junk,
    contextId: junk,
    feedback: junk,
    pageToken: junk,
    historyLength: junk,
    configuration: some({ acceptedOutputModes: junk }),
  });
  const methods = [
    'message/send',
    'SendMessage',
    'tasks/get',
    'GetTask',
    'tasks/list',
    'ListTasks',
    'tasks/feedback',
    'contexts/list',
    'tasks/pushNotificationConfig/list',
  ];
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...methods), params, async (method, sent) => {
      const { status, error } = await rpc(method, sent);
      expect([status, error?.code === -32603]).toEqual([200, false]);
    }),
    { numRuns: 400 },
  );
  expect(logged).toEqual([]);
});

test('the version may be named in the query', async () => {
  const { url } = await startEdge();
  const read = async (path: string): Promise<Json> => (await fetch(url + path)).json();
  expect(await read('/.well-known/agent-card.json')).toHaveProperty('preferredTransport');
  expect(await read('/.well-known/agent-card.json?A2A-Version=1.0')).not.toHaveProperty('preferredTransport');
  expect(await read('/tasks?A2A-Version=1.0')).toMatchObject({ tasks: [] });
  expect((await read('/tasks?A2A-Version=2.0')).error.message).toContain('does not speak A2A 2.0');
});
