import { Counter, Gauge, Histogram, Registry, Summary } from 'prom-client';
import { isFinal } from '../tasks/task.ts';
import type { Reply } from './http.ts';
import type { ServedAgent } from './served-agent.ts';

interface Served {
  method: string;
  /** The route, never the path as sent: callers must not be able to make up labels. */
  endpoint: string;
  status: number;
  seconds: number;
  requestBytes: number;
  responseBytes: number;
}

export interface Metrics {
  /** Call it when a request arrives, and what it returns when the request ends. */
  begin(): (served: Served) => void;
  scrape(): Promise<Reply>;
  close(): void;
}

/** Under Bindu's names, so that dashboards made for it work. */
export function createMetrics({ engine, identity }: ServedAgent): Metrics {
  const registry = new Registry();
  const metric = (
    name: string,
    help: string,
    ...labelNames: string[]
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } => ({
    name,
    help,
    labelNames,
    registers: [registry],
  });
  const agent = { agent_id: identity.did };

  const requests = new Counter(
    metric('http_requests_total', 'Requests answered', 'method', 'endpoint', 'status'),
  );
  const seconds = new Histogram({
    ...metric('http_request_duration_seconds', 'Time to answer'),
    buckets: [0.01, 0.1, 0.5, 1, 10, 60],
  });
  const bytesIn = new Summary({ ...metric('http_request_size_bytes', 'Request bodies'), percentiles: [] });
  const bytesOut = new Summary({ ...metric('http_response_size_bytes', 'Response bodies'), percentiles: [] });
  const inFlight = new Gauge(metric('http_requests_in_flight', 'Requests being answered'));
  const active = new Gauge(metric('agent_tasks_active', 'Tasks queued or working', 'agent_id'));
  const ended = new Counter(metric('agent_tasks_completed_total', 'Tasks ended', 'agent_id', 'status'));
  const taskSeconds = new Histogram({
    ...metric('task_duration_seconds', 'Time from first message to end'),
    buckets: [0.1, 1, 10, 60, 600],
  });

  const close = engine.events.add((task, event) => {
    if (event.type === 'noted' || !isFinal(task.state)) return;
    ended.inc({ ...agent, status: task.state });
    taskSeconds.observe((task.updatedAt - task.createdAt) / 1000);
  });

  function end(served: Served): void {
    inFlight.dec();
    requests.inc({ method: served.method, endpoint: served.endpoint, status: served.status });
    seconds.observe(served.seconds);
    bytesIn.observe(served.requestBytes);
    bytesOut.observe(served.responseBytes);
  }

  return {
    begin() {
      inFlight.inc();
      return end;
    },
    async scrape() {
      active.set(agent, engine.load.working + engine.load.queued);
      return { headers: { 'content-type': registry.contentType }, body: await registry.metrics() };
    },
    close,
  };
}
