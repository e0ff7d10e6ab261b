import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { SkepError, messageOf } from '../base/errors.ts';
import type { AgentSettings } from '../host/agent-settings.ts';
import { dataFolder } from '../host/home.ts';
import type { Host } from '../host/host.ts';
import { HOST_SOURCE } from '../host/logbook.ts';
import { serve, type Served } from '../host/serve.ts';
import type { LogLine } from '../storage/log-store.ts';
import { logLine, print, printable, type JsonOption } from './output.ts';
import { unlockInTerminal } from './passphrase.ts';

const DRAIN_SECONDS = 60;

export interface ServeFlags
  extends JsonOption, Partial<Pick<AgentSettings, 'auth' | 'core' | 'maxConcurrent' | 'port'>> {
  panelPort?: number;
  panelOrigin?: string;
  listen?: string;
  database?: string;
  slots?: number;
  drainSeconds?: number;
  colonyPort?: number;
  colonyHost?: string;
  allowCode?: boolean;
  lifeline?: boolean;
}

/** Resolves once the host is ready. It then runs until the process is told to end. */
export async function runHost(folders: string[], flags: ServeFlags): Promise<Served> {
  const { env } = process;
  const { port, panelPort, core, maxConcurrent } = flags;
  const { database, slots, listen, panelOrigin } = flags;
  if (!database && (slots ?? flags.drainSeconds) !== undefined) {
    throw new SkepError(
      'no-database',
      '--slots and --drain-seconds are for hosts that share a database. Add --database.',
    );
  }
  const auth = flags.auth ?? authOf(env);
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
    panelOrigin,
    listen,
    cluster: database ? { url: database, slots } : undefined,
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
  for (const text of served.warnings)
    showLine(served.host, { source: HOST_SOURCE, at: Date.now(), level: 'warn', text });
  for (const { id, failure } of served.host.agents.all()) {
    if (failure)
      showLine(served.host, {
        source: id,
        at: Date.now(),
        level: 'error',
        text: `Did not start: ${failure.message}`,
      });
  }
  showLog(served.host);
  if (database) served.host.log.info(`Ready. Agents running: ${served.ready.agents.length}.`);
  return served;
}

/** Bindu's switch. Only a plain no opens the agents. */
function authOf({ AUTH__ENABLED: enabled }: NodeJS.ProcessEnv): ServeFlags['auth'] {
  if (!enabled) return undefined;
  return /^(false|0)$/i.test(enabled) ? 'open' : 'signed';
}

function describe({ panel, agents, colony }: Served['ready']): string {
  const lines = agents.map(({ name, url, did }) => `${name} is at ${url} as ${did}`);
  if (colony) lines.push(`Bees join at ${colony} with the token that "skep colony token" prints`);
  return [...lines, `The panel is at ${panel}`].join('\n');
}

/** For a person at a terminal, and otherwise as JSON for a log collector. */
function showLine(host: Host, { source, at, level, text }: Omit<LogLine, 'id'>): void {
  const agent = host.agents.find(source)?.record.name;
  console.error(
    process.stderr.isTTY
      ? printable(logLine({ at, level, text: `${agent ?? source}: ${text}` }))
      : JSON.stringify({ time: new Date(at), level, host: hostname(), agent, message: text }),
  );
}

function showLog(host: Host): void {
  // A server's log is read in its journal. A laptop's is read in the panel, so only its problems show here.
  const shown = host.sharing ? ['info', 'warn', 'error'] : ['warn', 'error'];
  host.logbook.lines.add((line) => shown.includes(line.level) && showLine(host, line));
  // One agent's stray rejection must not take the others down.
  process.on('unhandledRejection', (error) => host.log.error(`Unexpected failure: ${messageOf(error)}`));
}

function closeOnExit(host: Host, { lifeline, drainSeconds = DRAIN_SECONDS }: ServeFlags): void {
  let closing: Promise<void> | undefined;
  const close = (): void => {
    closing ??= host[Symbol.asyncDispose]().finally(() => process.exit());
  };
  for (const signal of ['SIGINT', 'SIGHUP']) process.once(signal, close);
  process.once('SIGTERM', () => void (host.sharing?.drain(drainSeconds).then(close) ?? close()));
  if (lifeline) process.stdin.on('close', close).resume();
}
