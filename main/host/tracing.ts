// Spans are made from a task's events, so a trace follows its task to whichever host runs it.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  defaultTextMapGetter,
  defaultTextMapSetter,
  trace,
} from '@opentelemetry/api';
import type { Context, Span, Tracer } from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import { LRUCache } from 'lru-cache';
import { VERSION } from '../base/package-path.ts';
import type { RunUpdate, Task, TaskEvent } from '../tasks/task.ts';
import type { AgentFeature } from './agent-feature.ts';
import type { Host } from './host.ts';

const REQUESTS = 'http.server.request.start';
/** In a task's metadata: the request's W3C trace context, and when its message was admitted. */
const TRACE_KEY = 'skep.trace';
const ERROR = { code: SpanStatusCode.ERROR };

const propagator = new W3CTraceContextPropagator();
const contextIn = (carrier: unknown): Context =>
  propagator.extract(ROOT_CONTEXT, carrier ?? {}, defaultTextMapGetter);

/** Sends traces to the OTLP endpoint that the usual OTEL_EXPORTER_OTLP_* variables name. They hold no message text. */
export function exportTraces(host: Host): void {
  const service = { 'service.name': host.env.OTEL_SERVICE_NAME || 'skep', 'service.version': VERSION };
  const provider = new TracerProvider({
    resource: defaultResource().merge(resourceFromAttributes(service)),
    spanProcessors: [new BatchSpanProcessor({ exporter: new OTLPTraceExporter() })],
  });
  const tracer = provider.getTracer('skep', VERSION);
  const requests = new WeakMap<IncomingMessage, Span>();

  function onRequest(message: unknown): void {
    const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
    const [path = '/'] = (request.url ?? '/').split('?', 1);
    const agent = host.agents.all().find(({ port }) => port === request.socket.localPort);
    if (!agent || path === '/health') return;
    const attributes = {
      'http.request.method': request.method,
      'url.path': path,
      'skep.agent': agent.record.name,
    };
    const span = tracer.startSpan(
      'request',
      { kind: SpanKind.SERVER, attributes },
      contextIn(request.headers),
    );
    requests.set(request, span);
    response.once('close', () => {
      if (response.statusCode >= 500) span.setStatus(ERROR);
      span.setAttribute('http.response.status_code', response.statusCode).end();
    });
  }

  const feature: AgentFeature = ({ engine }) => {
    const stopListening = engine.events.add(taskSpans(tracer));
    return {
      plugin: {
        admit({ request }) {
          const span = requests.get(request);
          const carrier = { at: Date.now() };
          if (span) propagator.inject(trace.setSpan(ROOT_CONTEXT, span), carrier, defaultTextMapSetter);
          return Promise.resolve({ metadata: { [TRACE_KEY]: carrier } });
        },
      },
      [Symbol.asyncDispose]: () => Promise.resolve(stopListening()),
    };
  };

  host.features.push(feature);
  subscribe(REQUESTS, onRequest);
  host.resources.defer(async () => {
    unsubscribe(REQUESTS, onRequest);
    // The agents go first, so that their last spans are sent. A collector that is away must not fail the shutdown.
    await host.agents.close();
    await provider.shutdown().catch(() => undefined);
  });
}

function taskSpans(tracer: Tracer): (task: Task, event: TaskEvent) => void {
  // A run that another host ends brings no event here, so its span must be free to go.
  const runs = new LRUCache<number, Span>({ max: 100_000 });
  return (task, event) => {
    const run = runs.get(task.key);
    if (event.type === 'started') {
      const carrier = task.metadata[TRACE_KEY] as { at?: number } | undefined;
      const parent = contextIn(carrier);
      const attributes = { 'skep.task': task.id, 'skep.attempt': event.attempt };
      const startTime = Number(carrier?.at ?? task.createdAt);
      tracer.startSpan('queue', { startTime, attributes }, parent).end(event.at);
      runs.set(task.key, tracer.startSpan('run', { startTime: event.at, attributes }, parent));
    } else if (run && event.type === 'updated') {
      if (event.update.type === 'step') stepSpan(tracer, run, event.update, event.at);
    } else if (run && task.state !== 'working') {
      if (event.type === 'failed') run.setStatus(ERROR);
      run.setAttribute('skep.state', task.state).end(event.at);
      runs.delete(task.key);
    }
  };
}

function stepSpan(tracer: Tracer, run: Span, step: Extract<RunUpdate, { type: 'step' }>, at: number): void {
  const attributes = {
    [step.kind === 'model' ? 'gen_ai.request.model' : 'gen_ai.tool.name']: step.name,
    'gen_ai.usage.input_tokens': step.usage?.inputTokens,
    'gen_ai.usage.output_tokens': step.usage?.outputTokens,
  };
  const options = { kind: SpanKind.CLIENT, startTime: at - step.durationMs, attributes };
  const span = tracer.startSpan(step.kind, options, trace.setSpan(ROOT_CONTEXT, run));
  if (step.error) span.setStatus(ERROR);
  span.end(at);
}
