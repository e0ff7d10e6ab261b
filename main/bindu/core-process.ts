import { SkepError } from '../base/errors.ts';
import type { Log, LogLevel } from '../base/log.ts';
import { describeExit, launch } from '../processes/launch.ts';
import type { Life } from '../processes/supervisor.ts';
import type { TaskEngine } from '../tasks/engine.ts';
import { agentHandler } from './callback.ts';
import { coreEnvironment, grpcEndpoint } from './core-settings.ts';
import type { BinduProgram } from './find.ts';
import { connectGrpc, serveGrpc } from './grpc.ts';
import { type Authority, serveHydra } from './hydra.ts';
import { answersAs, Liveness, PROBE_PATH } from './liveness.ts';
import { privateFolder } from './private-folder.ts';
import { capabilitiesOf, type CoreAgent, register } from './registration.ts';

const READY_TIMEOUT_MS = 30_000;
const QUOTED_LINES = 4;
/** The core's start-up banner and its pictures. */
const DECORATION = /[\u2500-\u259f]/;

export interface CoreProcessOptions {
  program: BinduProgram;
  agent: CoreAgent;
  url: string;
  /** Without one, the agent is open. */
  authority?: Authority;
  engine: TaskEngine;
  log: Log;
}

export interface CoreProcess extends Life {
  pid: number;
  probe(signal: AbortSignal): Promise<void>;
}

/** One life of a Python core, with its own folder, callback server, token stand-in and registration. */
export async function startCoreProcess(
  options: CoreProcessOptions,
  stopping: AbortSignal,
): Promise<CoreProcess> {
  const { program, agent, url, authority, engine, log } = options;
  await using starting = new AsyncDisposableStack();
  const folder = starting.adopt(await privateFolder(), (it) => it.remove());
  const hydra = authority && starting.adopt(await serveHydra(authority), (it) => it.close());

  const callbackAt = await grpcEndpoint(folder.path, 'agent');
  const callback = starting.adopt(
    await serveGrpc(
      'AgentHandler',
      agentHandler(engine, capabilitiesOf(agent.skills)),
      `${callbackAt.host}:${callbackAt.port}`,
    ),
    (it) => it.close(),
  );

  const { host, port } = await grpcEndpoint(folder.path, 'core');
  const lastOutput: string[] = [];
  const child = await launch({
    command: program.command,
    args: [...program.args, 'serve', '--grpc', '--grpc-port', String(port)],
    env: { ...program.env, ...coreEnvironment(host, hydra?.url) },
    cwd: folder.path,
    onLine(line, stream) {
      if (line.includes(PROBE_PATH) || DECORATION.test(line)) return;
      if (lastOutput.push(line.trim().slice(0, 300)) > QUOTED_LINES) lastOutput.shift();
      log[levelOf(line, stream)](line);
    },
  });
  starting.defer(async () => void (await child.stop()));
  const withOutput = (cause: string): string =>
    lastOutput.length > 0 ? `${cause} Its last output: ${lastOutput.join(' | ')}` : cause;
  const exited = child.exited.then((exit) => withOutput(`The Python core ${describeExit(exit)}.`));

  const core = starting.adopt(connectGrpc('BinduService', `${host}:${port}`), (it) => it.close());
  const died = new AbortController();
  void exited.then(() => died.abort());
  const late = AbortSignal.timeout(READY_TIMEOUT_MS);
  const signal = AbortSignal.any([stopping, died.signal, late]);
  let agentId: string;
  try {
    agentId = await register(
      core,
      { agent, url, folder: folder.path, callbackAddress: callback.address },
      signal,
    );
    await answersAs(url, agent.did, signal);
  } catch (error) {
    if (died.signal.aborted) throw new SkepError('core-failed', await exited);
    if (!late.aborted) throw error;
    throw new SkepError(
      'core-failed',
      withOutput(`The Python core was not ready in ${READY_TIMEOUT_MS / 1000} s.`),
    );
  }

  const wedged = Promise.withResolvers<string>();
  const liveness = new Liveness({
    core,
    agentId,
    url,
    engine,
    did: agent.did,
    onWedged: wedged.resolve,
  });
  const held = starting.move();
  return {
    pid: child.pid,
    ended: Promise.race([exited, wedged.promise]),
    probe: (deadline) => liveness.probe(deadline),
    stop: () => held.disposeAsync(),
  };
}

/** Its web server starts each line with a level. The rest of stdout is a banner, and of stderr a traceback. */
function levelOf(line: string, stream: 'stdout' | 'stderr'): LogLevel {
  if (line.startsWith('INFO')) return 'info';
  return stream === 'stdout' ? 'debug' : 'warn';
}
