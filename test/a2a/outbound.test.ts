import { sql } from 'kysely';
import { describe, expect, test, vi } from 'vitest';
import ipaddr from 'ipaddr.js';
import { connectAgent } from '../../main/a2a/client/agent-client.ts';
import { isPublicAddress } from '../../main/a2a/outbound.ts';
import { textOf } from '../../main/tasks/task.ts';
import { pdfOf, scannedPdf } from '../documents/files.ts';
import { binduSending, sending, startEdge, startReceiver } from '../support/edge.ts';
import { QUIZ_SKILL, startHost } from '../support/host.ts';

const ALLOWING = { settings: { allowPrivateAddresses: true } };
const withFile = (uri: string) => sending('', { parts: [{ kind: 'file', file: { uri } }] });

test('only addresses on the open internet count as public', () => {
  const others =
    '127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255';
  const othersV6 =
    ':: ::1 fe80::1 fc00::1 ::ffff:10.0.0.1 ::ffff:7f00:1 64:ff9b::a00:1 2002:7f00:1:: ::7f00:1 fec0::1';
  expect(`${others} ${othersV6}`.split(' ').filter(isPublicAddress)).toEqual([]);
  expect(['8.8.8.8', '172.32.0.1', '2606:4700::1', '::ffff:8.8.8.8'].every(isPublicAddress)).toBe(true);
});

describe('by default', () => {
  test('a file or webhook on this computer is refused, however it is spelled', async () => {
    const { rpc, runs } = await startEdge();
    const { port, received } = await startReceiver();
    for (const host of ['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]']) {
      const url = `http://${host}:${port}/`;
      for (const params of [withFile(url), sending('x', {}, { pushNotificationConfig: { url } })]) {
        expect((await rpc('message/send', params)).error.message).toContain(
          'is a loopback or private address',
        );
      }
    }
    expect((await rpc('message/send', withFile(import.meta.url))).error.message).toContain(
      'Cannot fetch a file:',
    );
    expect([runs, received]).toEqual([[], []]);
  });

  test('a redirect to a private address is refused', async ({ onTestFinished }) => {
    const { rpc, runs } = await startEdge();
    const hidden = await startReceiver();
    const front = await startReceiver((_, response) => response.writeHead(302, { location: hidden.url }));
    // Both servers are on loopback, so the first connection alone is passed off as public.
    const process = vi.spyOn(ipaddr, 'process').mockReturnValueOnce(ipaddr.parse('8.8.8.8'));
    onTestFinished(() => process.mockRestore());
    expect((await rpc('message/send', withFile(front.url))).error.message).toContain('private address');
    expect([front.received.length, hidden.received, runs]).toEqual([1, [], []]);
  });

  test('a webhook is checked again at each delivery', async () => {
    const { rpc, agent, release, logged } = await startEdge(ALLOWING);
    const { url, received } = await startReceiver();
    await rpc('message/send', sending('slow', {}, { blocking: false, pushNotificationConfig: { url } }));
    await expect.poll(() => received.length).toBe(1);
    agent.settings.allowPrivateAddresses = false;
    release();
    await expect.poll(() => logged.at(-1)).toContain('given up');
    expect(received).toHaveLength(1);
  });
});

test('a linked file reaches the runner as bytes, up to the size of a request', async () => {
  const { rpc, runs } = await startEdge({ settings: { allowPrivateAddresses: true, maxRequestBytes: 2000 } });
  const { url } = await startReceiver(({ url: path }, response) => {
    response.writeHead(path === '/gone' ? 404 : 200, { 'content-type': 'text/plain; charset=utf-8' });
    response.write(path === '/large' ? 'x'.repeat(2001) : 'hi');
  });
  await rpc('message/send', withFile(`${url}/notes.txt`));
  expect((await rpc('message/send', withFile(`${url}/large`))).error.message).toContain(
    'limit of 2,000 bytes',
  );
  expect((await rpc('message/send', withFile(`${url}/gone`))).error.message).toContain('HTTP 404');
  expect(runs.map(({ messages }) => messages[0]?.parts)).toEqual([
    [{ kind: 'file', file: { name: 'notes.txt', mimeType: 'text/plain', bytes: 'aGk=' } }],
  ]);
});

test('a linked PDF is read for the quiz agent, and a scanned one is named as such', async () => {
  const files: Record<string, Uint8Array> = {
    '/thin.pdf': await pdfOf('Bees make honey.'),
    '/scan.pdf': await scannedPdf(),
  };
  const { url } = await startReceiver((request, response) => response.write(files[request.url!]));
  const { agent } = await startHost({
    folders: [QUIZ_SKILL],
    overrides: { auth: 'open', allowPrivateAddresses: true },
  });
  const client = await connectAgent(agent.url!);
  const answerTo = async (path: string) => {
    const { status } = await client.ask({ parts: [{ kind: 'file', file: { uri: url + path } }] });
    return textOf(status.message!.parts);
  };
  expect(await answerTo('/thin.pdf')).toContain('too thin');
  expect(await answerTo('/scan.pdf')).toMatch(/scan.pdf: .*scan/);
});

describe('a webhook', () => {
  test('is called in the dialect that it was set in', async () => {
    const { rpc } = await startEdge(ALLOWING);
    const [bindu, v03, v1] = [await startReceiver(), await startReceiver(), await startReceiver()];
    await rpc(
      'message/send',
      binduSending('hi', {}, { pushNotificationConfig: { id: 'w', url: bindu.url, token: 'b' } }),
    );
    await rpc('message/send', sending('hi', {}, { pushNotificationConfig: { url: v03.url, token: 't' } }));
    await rpc('SendMessage', {
      message: { messageId: 'm', role: 'ROLE_USER', parts: [{ text: 'fail' }] },
      configuration: {
        taskPushNotificationConfig: { url: v1.url, authentication: { scheme: 'Basic', credentials: 'c' } },
      },
    });
    await expect
      .poll(() => bindu.received)
      .toMatchObject([
        { headers: { authorization: 'Bearer b' }, body: { sequence: 1, status: { state: 'working' } } },
        { body: { sequence: 2, kind: 'artifact-update', event_id: expect.any(String) } },
        { body: { sequence: 3, status: { state: 'completed' }, final: true } },
      ]);
    await expect
      .poll(() => v03.received.at(-1))
      .toMatchObject({
        headers: { 'x-a2a-notification-token': 't' },
        body: { kind: 'task', status: { state: 'completed' }, artifacts: [{}] },
      });
    await expect
      .poll(() => v1.received.at(-1))
      .toMatchObject({
        headers: { authorization: 'Basic c' },
        body: {
          statusUpdate: {
            status: { state: 'TASK_STATE_FAILED', message: { parts: [{ text: 'The model is down.' }] } },
          },
        },
      });
  });

  test('is retried, and after a restart gets in order what it has missed', async () => {
    const { rpc, restart, release, engine, logged } = await startEdge(ALLOWING);
    let isUp = false;
    const accepted: number[] = [];
    const { url } = await startReceiver((_, response, body) =>
      isUp ? accepted.push(JSON.parse(body).sequence) : response.writeHead(500),
    );
    const params = binduSending('slow', {}, { pushNotificationConfig: { url } });
    await rpc('message/send', params);
    await expect.poll(() => logged.join()).toMatch(/again in 0.5 s: It answered HTTP 500.*again in 1 s/);
    await restart(async () => {
      release();
      await engine.settled(await engine.get('anonymous', params.message.taskId));
      isUp = true;
    });
    await expect.poll(() => accepted.slice(-3)).toEqual([1, 2, 3]);
  });

  test('is stored sealed, and one that another vault sealed is kept and holds up nothing', async () => {
    const { rpc, agent, restart, logged } = await startEdge(ALLOWING);
    const { url, received } = await startReceiver();
    const config = {
      url: `${url}/secret-path`,
      token: 'secret-token',
      authentication: { schemes: ['Basic'], credentials: 'secret-credentials' },
    };
    const { id } = (await rpc('message/send', sending('ask'))).result;
    await rpc('tasks/pushNotificationConfig/set', { taskId: id, pushNotificationConfig: config });
    const { rows } = await sql`select * from webhooks`.execute(agent.database);
    expect(rows).toHaveLength(1);
    expect(JSON.stringify(rows)).not.toContain('secret-');

    const key = (await agent.vault.get('webhook-key'))!;
    await restart(() => agent.vault.delete('webhook-key'));
    expect(logged.join()).toContain('sealed under another vault');
    await restart(() => agent.vault.set('webhook-key', key));
    await expect.poll(() => rpc('tasks/cancel', { id }).catch(() => undefined)).toBeDefined();
    await expect.poll(() => received[0]?.headers.authorization).toBe('Basic secret-credentials');
  });

  test('can be read, listed and deleted, and hears nothing afterwards', async () => {
    const { rpc } = await startEdge(ALLOWING);
    const { url, received } = await startReceiver();
    const { id } = (await rpc('message/send', sending('ask'))).result;
    const [deleted, kept] = ['deleted', 'kept'].map((name) => ({
      taskId: id,
      pushNotificationConfig: { id: name, url: `${url}/${name}` },
    }));
    for (const config of [deleted, kept, kept])
      expect((await rpc('tasks/pushNotificationConfig/set', config)).result).toEqual(config);
    expect((await rpc('tasks/pushNotificationConfig/list', { id })).result).toEqual([deleted, kept]);
    expect((await rpc('GetTaskPushNotificationConfig', { taskId: id, id: 'kept' })).result).toEqual({
      taskId: id,
      ...kept?.pushNotificationConfig,
    });
    expect(
      (await rpc('tasks/pushNotificationConfig/delete', { id, pushNotificationConfigId: 'deleted' })).result,
    ).toBeNull();

    await rpc('tasks/cancel', { id });
    await expect
      .poll(() => received)
      .toMatchObject([{ path: '/kept', body: { status: { state: 'canceled' } } }]);
  });
});
