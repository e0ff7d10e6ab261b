import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { freePort, listen } from '../../main/base/listen.ts';
import { rpc, sending } from '../faults/calls.ts';
import { post } from '../payments/market.ts';
import { serveSkep } from '../support/cli.ts';
import { postgresUrl } from '../support/databases.ts';
import { rpcBody } from '../support/edge.ts';
import { ECHO_SKILL, skillText, startHost } from '../support/host.ts';
import { startModelServer } from '../support/model-server.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startProxy } from './support.ts';

const promptSkill = () =>
  scratchFolder({ 'SKILL.md': skillText('writer', 'prompt'), 'facts.txt': 'Bees dance.' });
const OPEN = ['--auth', 'open', '--port', '0'];

test('SIGTERM turns new work away, finishes what has begun, and the log is JSON', async (context) => {
  const answer = Promise.withResolvers<string>();
  await using model = await startModelServer(() => answer.promise);
  const host = await serveSkep([promptSkill(), ...OPEN, '--database', await postgresUrl(context)], model.env);
  const url = host.agents[0]!.url!;
  const waiting = rpc(url, 'message/send', sending('write'));
  await expect.poll(() => model.requests).toHaveLength(1);

  const exited = host.kill('SIGTERM');
  await expect.poll(async () => (await fetch(`${url}/health`)).status).toBe(503);
  expect(await post(url, rpcBody('message/send', sending('more')))).toMatchObject({
    status: 503,
    text: expect.stringContaining('shutting down'),
  });
  answer.resolve('Done.');
  const { result } = await waiting;
  expect([result.status.state, await exited]).toEqual(['completed', 0]);
  const lines = (await host.stderr).trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ level: 'info', agent: 'writer', message: expect.stringContaining(result.id) }),
  );
});

test("a trace runs from the caller's through request, queue, model and tool, and holds no text", async (context) => {
  const spans: { name: string; traceId: string; spanId: string; parentSpanId?: string }[] = [];
  const collector = createServer(async (request, response) => {
    const { resourceSpans } = (await json(request)) as { resourceSpans: { scopeSpans: { spans: [] }[] }[] };
    spans.push(...resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)));
    response.end('{}');
  });
  onTestFinished(() => void collector.close());
  const OTEL_EXPORTER_OTLP_ENDPOINT = `http://127.0.0.1:${await listen(collector, '127.0.0.1', 0)}`;
  await using model = await startModelServer([
    { toolCalls: [{ name: 'read_file', arguments: { path: 'facts.txt' } }] },
    'Waggle.',
  ]);
  const host = await serveSkep([promptSkill(), ...OPEN, '--database', await postgresUrl(context)], {
    ...model.env,
    OTEL_EXPORTER_OTLP_ENDPOINT,
  });
  const [traceId, callerSpan] = ['ab'.repeat(16), 'cd'.repeat(8)];
  const traceparent = `00-${traceId}-${callerSpan}-01`;
  await post(host.agents[0]!.url!, rpcBody('message/send', sending('a private question')), { traceparent });
  await host.kill();

  const nameOf = (id?: string) =>
    id === callerSpan ? 'caller' : spans.find(({ spanId }) => spanId === id)?.name;
  const traced = spans.filter((span) => span.traceId === traceId);
  expect(traced.map(({ name, parentSpanId }) => `${nameOf(parentSpanId)} > ${name}`).sort()).toEqual([
    'caller > request',
    'request > queue',
    'request > run',
    'run > model',
    'run > model',
    'run > tool',
  ]);
  expect(JSON.stringify(spans)).not.toMatch(/private question|Waggle/);
});

test('behind TLS, the panel answers its own origin and no other', async (context) => {
  const port = await freePort('127.0.0.1');
  const panelOrigin = `https://127.0.0.1:${port}`;
  const { agent, address } = await startHost({ folders: [ECHO_SKILL], panelOrigin });
  const { dispatcher } = await startProxy(context, [agent.url!], address.url, port);
  const statusFrom = async (origin: string, token = address.token) => {
    const headers = { origin, authorization: `Bearer ${token}` };
    return (
      await dispatcher.request({ origin: panelOrigin, path: '/api/agents.list', method: 'GET', headers })
    ).statusCode;
  };
  expect(await statusFrom(panelOrigin)).toBe(200);
  expect(await statusFrom(panelOrigin, 'wrong')).toBe(401);
  expect(await statusFrom('https://127.0.0.1:1')).toBe(403);
  const socket = new WebSocket(`wss://127.0.0.1:${port}/api`, {
    origin: panelOrigin,
    rejectUnauthorized: false,
  });
  await once(socket, 'open');
  socket.terminate();
});
