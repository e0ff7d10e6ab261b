import { arch, freemem, homedir, release, totalmem } from 'node:os';
import { VERSION } from '../base/package-path.ts';
import { summarize } from './agent-summary.ts';
import type { Host } from './host.ts';

const LOG_LINES = 2_000;

/** JSON to attach to a bug report. Its fields are chosen one by one, so a new setting cannot leak into it. */
export async function diagnostics(host: Host): Promise<string> {
  const agents = host.agents.all().map((agent) => {
    const { id, name, state, failure, restarts, load, runner, skills, settings } = summarize(agent);
    const { core, auth, host: address, port } = settings;
    const problems = skills.flatMap((skill) => skill.problems);
    return {
      id,
      name,
      state,
      failure,
      restarts,
      load,
      runner,
      core,
      auth,
      address,
      port,
      limits: agent.limits,
      problems,
    };
  });
  const report = {
    createdAt: new Date().toISOString(),
    skep: VERSION,
    node: process.versions.node,
    electron: process.versions.electron,
    system: {
      platform: process.platform,
      release: release(),
      arch: arch(),
      memory: totalmem(),
      free: freemem(),
    },
    host: { uptimeSeconds: Math.round(process.uptime()), memory: process.memoryUsage.rss(), home: host.home },
    vault: host.vault.status(),
    agents,
    log: await host.logbook.read({ limit: LOG_LINES }),
  };
  const scrub = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? host.redactor.redact(value).replaceAll(homedir(), '~') : value;
  return JSON.stringify(report, scrub, 2);
}
