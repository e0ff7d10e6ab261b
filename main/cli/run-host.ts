import { resolve } from 'node:path';
import { messageOf } from '../base/errors.ts';
import type { AgentSettings } from '../host/agent-settings.ts';
import { dataFolder } from '../host/home.ts';
import type { Host } from '../host/host.ts';
import { serve, type Served } from '../host/serve.ts';
import { logLine, print, printable, type JsonOption } from './output.ts';
import { unlockInTerminal } from './passphrase.ts';

export interface ServeFlags
  extends JsonOption, Partial<Pick<AgentSettings, 'auth' | 'core' | 'maxConcurrent' | 'port'>> {
  panelPort?: number;
  colonyPort?: number;
  colonyHost?: string;
  allowCode?: boolean;
  lifeline?: boolean;
}

/** Resolves once the host is ready. It then runs until the process is told to end. */
export async function runHost(folders: string[], flags: ServeFlags): Promise<Served> {
  const { env } = process;
  const { port, panelPort, core, maxConcurrent } = flags;
  const auth = flags.auth ?? (/^(false|0)$/i.test(env.AUTH__ENABLED ?? '') ? 'open' : undefined);
  const chosen = Object.entries({ auth, core, maxConcurrent }).filter(([, value]) => value !== undefined);
  const colony =
    flags.colonyPort !== undefined || flags.colonyHost
      ? { port: flags.colonyPort, host: flags.colonyHost }
      : undefined;
  const served = await serve({
    home: dataFolder(),
    env,
    folders: folders.map((folder) => resolve(folder)),
    port,
    panelPort,
    colony,
    allowCode: flags.allowCode,
    overrides: Object.fromEntries(chosen),
    // With nothing to start, the panel can ask instead.
    prepare:
      (folders.length > 0 || colony) && process.stdin.isTTY
        ? (host) => unlockInTerminal(host.vault)
        : undefined,
  });
  closeOnExit(served.host, flags);
  print(flags, served.ready, describe);
  for (const { record, failure } of served.host.agents.all()) {
    if (failure) console.error(printable(`${record.name} did not start: ${failure.message}`));
  }
  showProblems(served.host);
  return served;
}

function describe({ panel, agents, colony }: Served['ready']): string {
  const lines = agents.map(({ name, url, did }) => `${name} is at ${url} as ${did}`);
  if (colony) lines.push(`Bees join at ${colony} with the token that "skep colony token" prints`);
  return [...lines, `The panel is at ${panel}`].join('\n');
}

function showProblems(host: Host): void {
  host.logbook.lines.add((line) => {
    if (line.level !== 'warn' && line.level !== 'error') return;
    const source = host.agents.find(line.source)?.record.name ?? line.source;
    console.error(printable(logLine({ ...line, text: `${source}: ${line.text}` })));
  });
  // One agent's stray rejection must not take the others down.
  process.on('unhandledRejection', (error) => host.log.error(`Unexpected failure: ${messageOf(error)}`));
}

function closeOnExit(host: Host, { lifeline }: ServeFlags): void {
  let closing: Promise<void> | undefined;
  const close = (): void => {
    closing ??= host[Symbol.asyncDispose]().finally(() => process.exit());
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, close);
  if (lifeline) process.stdin.on('close', close).resume();
}
