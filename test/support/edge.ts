import { randomBytes, randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { signArtifact } from '../../main/a2a/result-signature.ts';
import type { EdgePlugin, ServedAgent } from '../../main/a2a/served-agent.ts';
import { serveAgent } from '../../main/a2a/server.ts';
import { edgeSettingsSchema, type EdgeSettings } from '../../main/a2a/settings.ts';
import { listen } from '../../main/base/listen.ts';
import { createLog } from '../../main/base/log.ts';
import { identityFromSeed } from '../../main/identity/keys.ts';
import { LocalTaskStore } from '../../main/storage/local-task-store.ts';
import type { TaskLimits } from '../../main/tasks/engine.ts';
import type { RunInput, Runner } from '../../main/tasks/runner.ts';
import { textOf } from '../../main/tasks/task.ts';
import { openAccess } from './access.ts';
import { scratchDatabase, startEngine } from './engine.ts';

/** Replies are checked field by field, so their type is left open. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

interface Options {
  settings?: Partial<EdgeSettings>;
  runner?: Runner;
  plugins?: EdgePlugin[];
  limits?: Partial<TaskLimits>;
}

/**
 * Echoes, but for three texts: "ask" pauses with a question, "fail" throws,
 * and "slow" streams "one ", waits for `release`, and then streams "two".
 */
function scriptedRunner(released: Promise<void>): Runner {
  return {
    async run({ messages }, { emit, signal }) {
      const { parts } = messages.at(-1)!;
      if (textOf(parts) === 'ask') return { state: 'input-required', prompt: 'Which one?' };
      if (textOf(parts) === 'fail') throw new Error('The model is down.');
      if (textOf(parts) !== 'slow') return { state: 'completed', parts };
      emit({ type: 'text', text: 'one ' });
      await new Promise((resolve) => {
        void released.then(resolve);
        signal.addEventListener('abort', resolve);
      });
      emit({ type: 'text', text: 'two' });
      return { state: 'completed', parts: [{ kind: 'text', text: 'one two' }] };
    },
  };
}

/** An agent's real edge, engine and database on a free port. It is open unless `settings` say otherwise. */
export async function startEdge({ settings, runner, plugins = [], limits }: Options = {}) {
  const database = await scratchDatabase();
  const { access, admit, vault } = await openAccess(database);
  const identity = identityFromSeed(`did:bindu:skep:echo:${randomUUID()}`, randomBytes(32));
  const gate = Promise.withResolvers<void>();
  const working = runner ?? scriptedRunner(gate.promise);
  const runs: (RunInput & { signal: AbortSignal })[] = [];
  const { engine, store } = await startEngine({
    store: await LocalTaskStore.open(database),
    limits,
    seal: (task, artifact) => signArtifact(agent.identity, task, artifact),
    runner: {
      run(input, context) {
        runs.push({ ...input, signal: context.signal });
        return working.run(input, context);
      },
    },
  });
  const logged: string[] = [];
  const agent = {
    id: 'agent',
    name: 'Echo',
    createdAt: 0,
    identity,
    skills: [
      {
        id: 'echo-v1',
        name: 'echo',
        description: 'Says it back.',
        version: '1.2.0',
        tags: ['test'],
        examples: ['Hello'],
        fields: { author: 'Skep' },
        definition: { format: 'yaml', text: 'name: echo\n' },
      },
    ],
    settings: edgeSettingsSchema.parse({ auth: 'open', ...settings }),
    engine,
    taskStore: store,
    access,
    database,
    vault,
    log: createLog((_, line) => logged.push(line)),
    plugins,
  } satisfies ServedAgent;
  let server = await serveAgent(agent, { ...agent.settings, port: 0 });
  onTestFinished(() => server.close());
  const { url, port } = server;

  const post = (body: string, headers: Record<string, string> = {}, path = '/') =>
    fetch(url + path, { method: 'POST', headers: { 'content-type': 'application/json', ...headers }, body });
  /** The JSON-RPC reply, with the HTTP status beside it. */
  async function rpc(
    method: string,
    params: unknown,
    caller?: { headers(body: string): Record<string, string> },
  ): Promise<Json> {
    const body = rpcBody(method, params);
    const response = await post(body, caller?.headers(body));
    return { status: response.status, ...((await response.json()) as Json) };
  }
  /** Closes the port, runs `meanwhile`, and serves the same database again. */
  async function restart(meanwhile?: () => unknown) {
    await server.close();
    await meanwhile?.();
    server = await serveAgent(agent, { ...agent.settings, port });
  }
  return { url, port, agent, engine, access, admit, runs, logged, post, rpc, restart, release: gate.resolve };
}

export function rpcBody(method: string, params: unknown) {
  return JSON.stringify({ jsonrpc: '2.0', id: randomUUID(), method, params });
}

/** The params of an A2A 0.3 `message/send`. */
export function sending(text: string, message: object = {}, configuration?: object) {
  const parts = [{ kind: 'text', text }];
  return {
    message: { kind: 'message', role: 'user', messageId: randomUUID(), parts, ...message },
    configuration,
  };
}

/** The same as Bindu's clients write it. */
export function binduSending(text: string, message: object = {}, configuration: object = {}) {
  const ids = { taskId: randomUUID(), contextId: randomUUID() };
  const params = sending(
    text,
    { ...ids, ...message },
    { acceptedOutputModes: ['application/json'], ...configuration },
  );
  return params as typeof params & { message: typeof ids };
}

/** A loopback server that records its requests. It answers 200 unless `answer` ends the response itself. */
export async function startReceiver(
  answer?: (request: IncomingMessage, response: ServerResponse, body: string) => unknown,
) {
  const received: { path?: string; headers: IncomingMessage['headers']; body: Json }[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    received.push({
      path: request.url,
      headers: request.headers,
      body: body.startsWith('{') ? JSON.parse(body) : body,
    });
    await answer?.(request, response, body);
    response.end();
  });
  const port = await listen(server, '127.0.0.1', 0);
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${port}`, port, received };
}
