import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CancelTaskRequest, SendMessageRequest, Task, TaskState } from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client';
import { LegacyJsonRpcTransport, LegacyRestTransport } from '@a2a-js/sdk/compat/v0_3/client';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { startEdge } from '../support/edge.ts';
import { findProgram, need } from '../support/programs.ts';

/** A signed agent, and the plain token that a client which cannot sign is given. */
async function startWithToken() {
  const edge = await startEdge({ settings: { auth: 'signed' } });
  return { ...edge, ...(await edge.access.callers.addBearer({ name: 'official client', days: 1 })) };
}

test.for(['JSON-RPC', 'HTTP+JSON', 'JSON-RPC 0.3', 'HTTP+JSON 0.3'])(
  '@a2a-js/sdk sends, streams and cancels over %s',
  async (way) => {
    const { url, token } = await startWithToken();
    const fetchImpl: typeof fetch = (input, init) =>
      fetch(input, {
        ...init,
        headers: [...new Headers(init?.headers), ['authorization', `Bearer ${token}`]],
      });
    const Factory = way === 'HTTP+JSON' ? RestTransportFactory : JsonRpcTransportFactory;
    const Legacy = way.startsWith('HTTP+JSON') ? LegacyRestTransport : LegacyJsonRpcTransport;
    const client = way.endsWith('0.3')
      ? new Legacy({ endpoint: url, fetchImpl })
      : await new ClientFactory({ transports: [new Factory({ fetchImpl })] }).createFromUrl(url);
    const request = (text: string) =>
      SendMessageRequest.fromJSON({
        message: { messageId: crypto.randomUUID(), role: 'ROLE_USER', parts: [{ text }] },
      });

    expect(Task.toJSON((await client.sendMessage(request('hello'))) as Task)).toMatchObject({
      artifacts: [{ parts: [{ text: 'hello' }] }],
    });
    const seen = [];
    for await (const { payload } of client.sendMessageStream(request('slow'))) {
      if (payload?.$case === 'statusUpdate') seen.push(payload.value.status?.state);
      if (payload?.$case !== 'artifactUpdate') continue;
      const { status } = await client.cancelTask(CancelTaskRequest.fromJSON({ id: payload.value.taskId }));
      seen.push(payload.value.artifact?.parts[0]?.content?.value, status?.state);
    }
    expect(seen).toEqual([
      TaskState.TASK_STATE_WORKING,
      'one ',
      TaskState.TASK_STATE_CANCELED,
      TaskState.TASK_STATE_CANCELED,
    ]);
  },
);

/** The Python of a venv that holds this version of a2a-sdk. It is made once and kept. */
async function pythonWithSdk(python: string, version: string) {
  const venv = packagePath('node_modules', '.cache', `a2a-sdk-${version}`);
  const venvPython = join(venv, process.platform === 'win32' ? 'Scripts' : 'bin', 'python');
  if (!existsSync(join(venv, 'ready'))) {
    await execa(python, ['-m', 'venv', '--clear', venv]);
    await execa(venvPython, ['-m', 'pip', 'install', '--quiet', '--no-compile', `a2a-sdk==${version}`]);
    writeFileSync(join(venv, 'ready'), '');
  }
  return venvPython;
}

test.for([
  ['1.4.1', 'JSONRPC', 'client_1_0.py'],
  ['1.4.1', 'HTTP+JSON', 'client_1_0.py'],
  ['0.3.26', 'JSONRPC', 'client_0_3.py'],
  ['0.3.26', 'HTTP+JSON', 'client_0_3.py'],
] as const)(
  'Python a2a-sdk %s sends, streams and cancels over %s',
  { timeout: 600_000 },
  async ([version, binding, script], context) => {
    const python = await pythonWithSdk(
      need(context, findProgram('python3'), 'Install Python 3.14 or later, with venv.'),
      version,
    );
    const { url, token } = await startWithToken();
    const { stdout } = await execa(python, [
      packagePath('test', 'fixtures', 'a2a', script),
      url,
      token,
      binding,
    ]);
    expect(JSON.parse(stdout)).toEqual({
      sent: 'hello',
      chunk: 'one ',
      canceled: true,
      streamCanceled: true,
    });
  },
);
