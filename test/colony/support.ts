import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createLog } from '../../main/base/log.ts';
import { Queen, type Job, type QueenOptions } from '../../main/colony/queen/queen.ts';
import { hmac } from '../../main/colony/signing.ts';
import { partsOf, valueOf } from '../../main/colony/values.ts';
import type { ServeOptions } from '../../main/host/serve.ts';
import { textOf, type RunUpdate } from '../../main/tasks/task.ts';
import { BeeAgent, type TaskHandler } from '../../sdk/bee/index.ts';
import { startHost } from '../support/host.ts';

export const TOKEN = 'a colony token for tests';
const SILENT = createLog(() => {});
export const SIGNED = { security: { endpoint_auth: { type: 'hmac', secret: 'an endpoint secret' } } };

export function specOf(name: string, capabilities: string[], more: object = {}) {
  return { identity: { role: 'worker' as const, name }, capabilities, heartbeat: { interval: 1 }, ...more };
}

export function makeBee(handlers: Record<string, TaskHandler>, more: object = {}, name = 'bee') {
  const bee = new BeeAgent(specOf(name, Object.keys(handlers), more), SILENT);
  for (const [capability, handler] of Object.entries(handlers)) bee.onTask(capability, handler);
  onTestFinished(() => bee.close());
  return bee;
}

export async function joinBee(url: string, name: string, handlers: Record<string, TaskHandler>, more = {}) {
  const bee = makeBee(handlers, more, name);
  await bee.join(url, TOKEN);
  return bee;
}

/** Handlers that end when the test says so. */
export function gate() {
  const { promise, resolve } = Promise.withResolvers<void>();
  onTestFinished(() => resolve());
  return { passed: promise, open: resolve };
}

export async function postJson(url: string, body: unknown, init: RequestInit = {}) {
  const response = await fetch(url, {
    method: 'POST',
    body: typeof body === 'string' ? body : JSON.stringify(body),
    ...init,
  });
  return { status: response.status, body: await response.json() };
}

/** A peer whose answers the test writes: a body, or a status and a body. */
export async function scriptedPeer(answer: (path: string, body, request: IncomingMessage) => unknown) {
  const heard: { path: string; body; raw: Buffer; headers }[] = [];
  const server = createServer(async (request, response) => {
    const raw = await buffer(request);
    const body = JSON.parse(raw.toString());
    heard.push({ path: request.url!, body, raw, headers: request.headers });
    const reply = await answer(request.url!, body, request);
    const [status, content] = Array.isArray(reply) ? reply : [200, reply];
    response.writeHead(status).end(JSON.stringify(content ?? {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const at = (path: string) => heard.filter((request) => request.path === path);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, at };
}

/** Answers as the stock queen does, unless `override` has a reply. */
export async function scriptedQueen(override: (verb: string) => unknown = () => undefined) {
  const stock = { join: { nonce: 'a'.repeat(32) }, verify: { agent_id: 'agent_1', session_token: 'sess_1' } };
  const peer = await scriptedPeer((path) => override(path.slice(8)) ?? stock[path.slice(8)]);
  return { ...peer, endpoint: (): string => peer.at('/colony/join').at(-1)!.body.spec.runtime.endpoint };
}

/** A bee, and the means to call it as a queen would. */
export async function loneBee(handlers: Record<string, TaskHandler>, more: object = {}) {
  const queen = await scriptedQueen();
  const bee = await joinBee(queen.url, 'bee', handlers, more);
  const url = queen.endpoint();
  const assign = (capability: string, input?: unknown, { task = {}, context = {}, init = {} } = {}) =>
    postJson(`${url}/bee/task`, { task: { task_id: 't1', capability, input, ...task }, context }, init);
  const health = async () => (await fetch(`${url}/bee/health`)).json();
  return { bee, queen, url, assign, health };
}

export async function openQueen(options: Partial<QueenOptions> = {}) {
  const queen = await Queen.open({ host: '127.0.0.1', port: 0, token: TOKEN, log: SILENT, ...options });
  onTestFinished(() => queen[Symbol.asyncDispose]());
  const updates: RunUpdate[] = [];
  const dispatch = (
    capability: string,
    input?: unknown,
    more: Partial<Job> = {},
    signal = new AbortController().signal,
  ) =>
    queen.dispatch(
      {
        capability,
        input,
        sharedState: {},
        priority: 'normal',
        conversationId: 'c',
        parentTaskId: 'p',
        ...more,
      },
      { signal, emit: (update) => updates.push(update) },
    );
  return { queen, url: `http://127.0.0.1:${queen.port}`, dispatch, updates };
}

export function joinMessage(spec: object, timestamp = new Date().toISOString(), token = TOKEN) {
  return { spec, timestamp, signature: hmac(token, timestamp) };
}

/** The handshake, as the stock SDK makes it. Returns the session token. */
export async function enrol(url: string, spec: object): Promise<string> {
  const { nonce } = (await postJson(`${url}/colony/join`, joinMessage(spec))).body;
  return (await postJson(`${url}/colony/verify`, { nonce, signed_nonce: hmac(TOKEN, nonce) })).body
    .session_token;
}

/** A real host with its colony on. `submit` and `run` go straight to the queen's queue, as the owner. */
export async function startColony(options: Partial<ServeOptions> = {}) {
  const served = await startHost({
    colony: { port: 0 },
    ...options,
    env: { COLONY_TOKEN: TOKEN, ...options.env },
  });
  const queenAgent = (await served.host.colony.agent())!;
  const owner = (await served.host.identities.owner()).did;
  const submit = (input: unknown, metadata?: Record<string, unknown>, callerId = owner) =>
    queenAgent.engine.submit({
      callerId,
      message: { messageId: randomUUID(), role: 'user', parts: partsOf(input), metadata },
    });
  const result = async (submitted: Awaited<ReturnType<typeof submit>>) => {
    const task = await queenAgent.engine.settled(submitted);
    const output = task.artifacts[0] && valueOf(task.artifacts[0].parts);
    return { task, state: task.state, output, reason: textOf(task.statusMessage?.parts ?? []) };
  };
  const run = async (...words: Parameters<typeof submit>) => result(await submit(...words));
  return { ...served, url: served.ready.colony!, queenAgent, owner, submit, result, run };
}
