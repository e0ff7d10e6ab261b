import { Message, SendMessageRequest, Task, TaskPushNotificationConfig, TaskState } from '@a2a-js/sdk';
import { LegacyRestTransport } from '@a2a-js/sdk/compat/v0_3/client';
import { expect, test } from 'vitest';
import { startEdge, startReceiver, type Json } from '../support/edge.ts';

async function connect() {
  const edge = await startEdge({ settings: { auth: 'signed', allowPrivateAddresses: true } });
  const { token } = await edge.access.callers.addBearer({ name: 'official client', days: 1 });
  const fetchImpl: typeof fetch = (input, init) =>
    fetch(input, { ...init, headers: [...new Headers(init?.headers), ['authorization', `Bearer ${token}`]] });
  const client = new LegacyRestTransport({ endpoint: edge.url, fetchImpl });
  const send = async (parts: object[], configuration?: object, taskId?: string) => {
    const message = { messageId: crypto.randomUUID(), role: 'ROLE_USER', parts, taskId };
    return (await client.sendMessage(SendMessageRequest.fromJSON({ message, configuration }))) as Task;
  };
  const raw = async (path: string, body?: object): Promise<Json> => {
    const init = body && {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json' },
    };
    return (await fetchImpl(edge.url + path, init)).json();
  };
  return { ...edge, client, send, raw };
}

test('a paused task goes on with text, data and a file', async () => {
  const { client, send, runs } = await connect();
  const { id, status } = await send([{ text: 'ask' }]);
  expect(Message.toJSON(status!.message!)).toMatchObject({
    role: 'ROLE_AGENT',
    parts: [{ text: 'Which one?' }],
  });
  const data = { snake_key: [null, 1.5] };
  const parts = [{ text: '蜂 🐝' }, { data }, { raw: 'aGk=', mediaType: 'text/plain' }];
  await send(parts, undefined, id);
  expect(runs[1]?.messages.at(-1)?.parts).toMatchObject([
    { text: '蜂 🐝' },
    { data },
    { file: { bytes: 'aGk=' } },
  ]);
  const task = await client.getTask({ tenant: '', id, historyLength: 1 });
  expect(Task.toJSON(task)).toMatchObject({ artifacts: [{ parts }], history: [{ taskId: id }] });
  await expect(client.cancelTask({ tenant: '', id, metadata: {} })).rejects.toMatchObject({
    name: 'TaskNotCancelableError',
  });
  await expect(client.getTask({ tenant: '', id: 'none' })).rejects.toMatchObject({
    name: 'TaskNotFoundError',
  });
});

test('a send that does not wait is followed by subscription and webhook', async () => {
  const { client, send, release } = await connect();
  const { url, received } = await startReceiver();
  const { id: taskId } = await send([{ text: 'slow' }], { returnImmediately: true });
  const config = TaskPushNotificationConfig.fromJSON({ taskId, id: 'w', url, token: 'secret' });
  const named = { tenant: '', taskId, id: 'w' };
  const list = async () =>
    (await client.listTaskPushNotificationConfig({ ...named, pageSize: 0, pageToken: '' })).configs;
  expect(await client.createTaskPushNotificationConfig(config)).toEqual(config);
  expect([await client.getTaskPushNotificationConfig(named), await list()]).toEqual([config, [config]]);

  let state;
  for await (const { payload } of client.resubscribeTask({ tenant: '', id: taskId })) {
    release();
    if (payload?.$case === 'statusUpdate') state = payload.value.status?.state;
  }
  expect(state).toBe(TaskState.TASK_STATE_COMPLETED);
  await expect.poll(() => received.at(-1)?.body.status.state).toBe('completed');
  await client.deleteTaskPushNotificationConfig(named);
  expect(await list()).toEqual([]);
});

test("it reads protobuf's own field names and unset values, and lists tasks", async () => {
  const { raw } = await connect();
  const { url } = await startReceiver();
  const file = { file_with_bytes: 'aGk=', name: 'a.txt', mime_type: '' };
  const { task } = await raw('/v1/message:send', {
    request: { message_id: 'm', task_id: '', role: 1, content: [{ file }], reference_task_ids: [] },
    configuration: { blocking: true, history_length: 0 },
  });
  expect(task.history[0]).toEqual({
    messageId: 'm',
    taskId: task.id,
    contextId: task.contextId,
    role: 'ROLE_USER',
    content: [{ file: { fileWithBytes: 'aGk=', name: 'a.txt' } }],
  });
  expect(await raw('/v1/tasks')).toMatchObject([{ id: task.id, status: { state: 'TASK_STATE_COMPLETED' } }]);
  const path = `tasks/${task.id}/pushNotificationConfigs`;
  const config = { push_notification_config: { id: '', url, authentication: {} } };
  expect((await raw(`/v1/${path}`, { config_id: 'w', config })).name).toBe(`${path}/w`);
  expect(await raw('/v1/message:send', { message: 1 })).toEqual({
    code: -32602,
    message: expect.stringMatching(/^message: /),
  });
});

test('the card lists the binding, and the extended one suits both official clients', async () => {
  const { url, client, raw } = await connect();
  const card = await raw('/.well-known/agent-card.json');
  expect((await fetch(`${card.url}/v1/card`)).status).toBe(401);
  expect(card.additionalInterfaces).toContainEqual({ url, transport: 'HTTP+JSON' });
  expect((await raw('/v1/card')).securitySchemes).toMatchObject(card.securitySchemes);
  const { securitySchemes, capabilities } = await client.getExtendedAgentCard({ tenant: '' });
  expect(securitySchemes.did?.scheme?.$case).toBe('oauth2SecurityScheme');
  expect(capabilities?.extensions.at(-1)?.uri).toBe('urn:skep:skill-definitions:1');
});
