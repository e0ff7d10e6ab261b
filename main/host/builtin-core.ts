import type { EdgePlugin, ServedAgent } from '../a2a/served-agent.ts';
import { serveAgent } from '../a2a/server.ts';
import type { Core } from './core.ts';
import { askHealth } from '../base/health-check.ts';
import type { HostedAgent } from './hosted-agent.ts';

/** Getters, so that an edit or a rename shows in the very next request. */
function servedAgent(agent: HostedAgent, plugins: EdgePlugin[]): ServedAgent {
  const { id, engine, log, host } = agent;
  return {
    id,
    engine,
    log,
    plugins,
    otherHosts: host.sharing?.cluster,
    access: host.access,
    database: host.database,
    vault: host.vault,
    taskStore: host.taskStore,
    createdAt: agent.record.createdAt,
    get identity() {
      return agent.identity;
    },
    get name() {
      return agent.record.name;
    },
    get version() {
      return agent.record.code?.version;
    },
    get description() {
      return agent.description;
    },
    get skills() {
      return agent.skills.usable;
    },
    get settings() {
      return agent.settings;
    },
  };
}

export async function startBuiltinCore(
  agent: HostedAgent,
  port: number,
  plugins: EdgePlugin[],
): Promise<Core> {
  const { host, tls } = agent.settings;
  const edge = await serveAgent(servedAgent(agent, plugins), { host, port, tls });
  return {
    url: edge.url,
    port: edge.port,
    close: () => edge.close(),
    async probe(signal) {
      await askHealth(edge.url, agent.record.did, signal);
      await agent.host.taskStore.writer.check();
      // A code agent works in its program, so the memory of this process says nothing about it.
      return agent.record.code ? {} : { memoryBytes: process.memoryUsage.rss() };
    },
  };
}
