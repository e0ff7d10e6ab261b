import { lockedMessage } from '../identity/vault.ts';
import { addPath } from './add-path.ts';
import { panelUrl } from './client.ts';
import { serveControl } from './control-server.ts';
import { Host } from './host.ts';
import type { HostedAgent } from './hosted-agent.ts';
import type { Served, ServeOptions } from './serve.ts';
import type { Storage } from './storage.ts';

/** Takes a host from open storage to running agents. */
export async function startUp(options: ServeOptions, storage: Storage): Promise<Served> {
  const { folders = [], port, listen, overrides = {}, allowCode, resume = true } = options;
  const host = await Host.open(options, storage);
  try {
    await options.prepare?.(host);
    const named = new Set<HostedAgent>();
    const warnings: string[] = [];
    for (const folder of folders) {
      const added = await addPath(host, folder, allowCode);
      for (const agent of added.agents) named.add(agent);
      warnings.push(...added.warnings);
    }
    if (port !== undefined) host.agents.firstPort = port;
    host.agents.overrideAll({
      ...(listen && { host: listen }),
      ...(host.sharing && port === 0 && { port }),
      ...(folders.length === 0 && overrides),
    });
    const numbered = host.sharing && folders.length === 0 ? host.agents.all() : [...named];
    for (const [index, agent] of numbered.entries()) {
      const own = port === undefined ? undefined : { port: port === 0 ? 0 : port + index };
      // Hosts that share a database may share a machine too, so there a port is not stored.
      if (own && !host.sharing) await agent.configure(own);
      agent.override({ ...overrides, ...(host.sharing && own) });
    }

    const { url, token } = host.resources.use(
      await serveControl(host, options.panelPort, options.panelOrigin),
    );
    host.redactor.learn(token);
    await Promise.all([...named].map((agent) => host.agents.start(agent)));
    if (!host.sharing) warnings.push(...(await moveAside(host, named)));
    for (const warning of warnings) host.log.warn(warning);
    const queen = options.colony && (await host.colony.prepareForThisRun(options.colony, overrides));
    if (queen) named.add(queen);
    // Together, because the plans that the queen resumes may need the others.
    await Promise.all([resume && host.agents.resume(), queen?.start()]);
    await host.sharing?.follow(host);
    if (host.vault.status().locked) {
      host.log.warn(lockedMessage(host.vault.status()));
      void host.vault.unlocked.then(() => {
        host.changes.notify('identity');
        return host.agents.resume();
      });
    }

    const shown = folders.length > 0 ? [...named] : host.agents.all().filter((agent) => agent.url);
    const agents = shown.map((agent) => ({ name: agent.record.name, url: agent.url, did: agent.record.did }));
    const [colony] = await host.colony.joinUrls();
    const address = { url, token };
    return { host, address, ready: { panel: panelUrl(address), agents, colony }, warnings };
  } catch (error) {
    await host[Symbol.asyncDispose]();
    throw error;
  }
}

/** Two agents that keep one port would race for it at every launch, so those that were not asked for give way. */
async function moveAside(host: Host, running: Set<HostedAgent>): Promise<string[]> {
  const holders = new Map([...running].map((agent) => [agent.port, agent.record.name]));
  const moves: string[] = [];
  for (const agent of host.agents.all()) {
    const { port } = agent.settings;
    if (running.has(agent) || !holders.has(port)) continue;
    await agent.configure({ port: await host.agents.freePort(agent) });
    moves.push(
      `Port ${port} went to ${holders.get(port)}, so ${agent.record.name} has moved to port ${agent.settings.port}.`,
    );
  }
  return moves;
}
