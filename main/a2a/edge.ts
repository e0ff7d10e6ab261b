import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import { TLSSocket } from 'node:tls';
import { SkepError, messageOf } from '../base/errors.ts';
import { TOKEN_PATH, tokenEndpoint } from '../identity/token-endpoint.ts';
import { checkHost, checkJsonType, checkOrigin } from './browser-guard.ts';
import type { Call } from './call.ts';
import { ClearedMessages } from './cleared-messages.ts';
import { discoveryRoutes } from './discovery.ts';
import { rpcErrorBody, toWireError, type WireError } from './errors.ts';
import { Gate, type Needs } from './gate.ts';
import { Refusal, readBody, sendReply, type Reply } from './http.ts';
import { answerRpc } from './json-rpc.ts';
import { createMetrics, type Metrics } from './metrics.ts';
import { Pusher } from './push/pusher.ts';
import { REST_ENDPOINTS } from './rest.ts';
import type { Route, RouteRequest, ServedAgent } from './served-agent.ts';

/** Anyone may post to a public route, and none of them takes a document. */
const PUBLIC_BODY_BYTES = 1024 * 1024;

interface Endpoint {
  method: string;
  path: string | RegExp;
  isPublic?: boolean;
  /** Shared by the paths that do the same thing, so that a replay is known at any of them. */
  operation?: string;
  /** The form of its errors, where that is not JSON-RPC's. */
  errorBody?: (error: WireError) => unknown;
  answer(input: RouteRequest, admit: (needs: Needs) => Promise<Call>): Promise<Reply>;
}

function fromRoute(route: Route): Endpoint {
  const { method, path, scope } = route;
  return {
    method,
    path,
    isPublic: !scope,
    answer: async (input, admit) =>
      route.handle(scope ? { ...input, callerId: (await admit({ scope })).callerId } : input),
  };
}

const REST: Endpoint[] = REST_ENDPOINTS.map((endpoint) => ({
  ...endpoint,
  answer: async (input, admit) => endpoint.answer(await admit(endpoint.needs), input),
}));

/** Takes one agent's requests through the checks that all of them pass, to the endpoint that answers. */
export class Edge {
  readonly #agent: ServedAgent;
  readonly #onLoopback: boolean;
  readonly #gate: Gate;
  readonly #pusher: Pusher;
  readonly #cleared: ClearedMessages;
  readonly #metrics: Metrics;
  readonly #endpoints: Endpoint[];
  #following?: Disposable;

  constructor(agent: ServedAgent, onLoopback: boolean) {
    this.#agent = agent;
    this.#onLoopback = onLoopback;
    this.#gate = new Gate(agent, onLoopback);
    this.#pusher = new Pusher(agent);
    this.#cleared = new ClearedMessages(agent);
    this.#metrics = createMetrics(agent);
    const routes: Route[] = [
      ...discoveryRoutes(agent),
      { method: 'GET', path: '/metrics', handle: () => this.#metrics.scrape() },
      ...agent.plugins.flatMap((plugin) => plugin.routes ?? []),
    ];
    this.#endpoints = [
      { method: 'POST', path: '/', answer: (input, admit) => answerRpc(input, admit, agent.log) },
      ...routes.map(fromRoute),
      ...REST,
    ];
  }

  async start(): Promise<void> {
    this.#following = this.#cleared.follow();
    await this.#cleared.load();
    await this.#pusher.resume();
  }

  async stop(): Promise<void> {
    this.#following?.[Symbol.dispose]();
    this.#metrics.close();
    await this.#pusher.stop();
  }

  /** Never rejects. */
  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const began = performance.now();
    const count = this.#metrics.begin();
    const { method = '', url = '/' } = request;
    const [path = '/'] = url.split('?', 1);
    const endpoint = this.#find(method === 'HEAD' ? 'GET' : method, path);
    let responseBytes = 0;
    try {
      const reply = await this.#answer(request, response, path, endpoint).catch((error) =>
        this.#replyTo(error, endpoint),
      );
      if (reply) responseBytes = await sendReply(response, reply);
    } catch (error) {
      this.#agent.log.error(`A reply could not be sent: ${messageOf(error)}`);
      response.destroy();
    }
    count({
      method,
      endpoint: labelOf(endpoint),
      status: response.statusCode,
      seconds: (performance.now() - began) / 1000,
      requestBytes: Number(request.headers['content-length'] ?? 0),
      responseBytes,
    });
  }

  #find(method: string, path: string): Endpoint | undefined {
    return this.#endpoints.find(
      (each) =>
        each.method === method && (typeof each.path === 'string' ? each.path === path : each.path.test(path)),
    );
  }

  async #answer(
    request: IncomingMessage,
    response: ServerResponse,
    path: string,
    endpoint?: Endpoint,
  ): Promise<Reply | void> {
    const agent = this.#agent;
    const { settings } = agent;
    const { host = 'localhost' } = request.headers;
    if (this.#onLoopback) checkHost(host, settings);
    const preflight = checkOrigin(request, response, settings);
    if (preflight) return preflight;
    if (path === TOKEN_PATH) return tokenEndpoint(agent.access)(request, response);
    if (!endpoint) {
      throw new SkepError(
        'method-not-found',
        `Nothing answers ${request.method} at this path. Post JSON-RPC to /.`,
      );
    }

    if (!endpoint.isPublic) await this.#gate.checkTokenEarly(request);
    const body = await readBody(request, endpoint.isPublic ? PUBLIC_BODY_BYTES : settings.maxRequestBytes);
    if (body.length > 0) checkJsonType(request);
    const scheme = request.socket instanceof TLSSocket ? 'https' : 'http';
    const baseUrl = settings.publicUrl?.replace(/\/$/, '') ?? `${scheme}://${host}`;
    const query = new URLSearchParams(request.url?.slice(path.length));
    const captures =
      typeof endpoint.path === 'string'
        ? []
        : (endpoint.path.exec(path) ?? []).slice(1).map((each) => unescape(each));

    return endpoint.answer({ request, body, query, captures, baseUrl }, async (needs) => {
      const target = JSON.stringify([endpoint.method, endpoint.operation ?? labelOf(endpoint), ...captures]);
      const callerId = await this.#gate.admit(request, response, body, needs, target);
      return { agent, pusher: this.#pusher, cleared: this.#cleared, callerId, baseUrl, request, response };
    });
  }

  #replyTo(error: unknown, endpoint?: Endpoint): Reply {
    if (error instanceof Refusal) return error.reply;
    const wireError = toWireError(error, this.#agent.log);
    return {
      status: wireError.status,
      body: endpoint?.errorBody?.(wireError) ?? rpcErrorBody(wireError, null),
    };
  }
}

/** A route's pattern, written as a path. */
function labelOf(endpoint: Endpoint | undefined): string {
  const path = endpoint?.path ?? 'other';
  return typeof path === 'string' ? path : path.source.replace(/\(.*?\)/g, '{id}').replace(/[\\^$]/g, '');
}
