import { once } from 'node:events';
import { createServer } from 'node:net';
import pidusage from 'pidusage';
import { listen } from '../base/listen.ts';
import { supervise, type SupervisorOptions } from '../processes/supervisor.ts';
import { type CoreProcess, type CoreProcessOptions, startCoreProcess } from './core-process.ts';

/** The core checks neither Host nor Origin and limits no rate, so it is kept off the network. */
const HOST = '127.0.0.1';

export interface PythonCoreOptions
  extends Omit<CoreProcessOptions, 'url'>, Pick<SupervisorOptions<CoreProcess>, 'onState' | 'signal'> {
  /** 0 picks a free one. */
  port: number;
}

export interface PythonCore {
  url: string;
  port: number;
  probe(signal: AbortSignal): Promise<{ memoryBytes?: number }>;
  close(): Promise<void>;
}

/** Serves an agent's public port from a supervised Bindu Python core. It resolves once the core answers there. */
export async function startPythonCore(options: PythonCoreOptions): Promise<PythonCore> {
  const port = await vacantPort(options.port);
  const url = `http://${HOST}:${port}`;
  const supervisor = await supervise({
    async start(stopping) {
      await vacantPort(port);
      return startCoreProcess({ ...options, url }, stopping);
    },
    onState: options.onState,
    signal: options.signal,
  });
  return {
    url,
    port,
    async probe(signal) {
      const core = supervisor.current();
      if (!core) throw new Error('The Python core is not running.');
      await core.probe(signal);
      return { memoryBytes: (await pidusage(core.pid).catch(() => undefined))?.memory };
    },
    close: () => supervisor.stop(),
  };
}

/** The core itself would report a taken port only in passing. */
async function vacantPort(wanted: number): Promise<number> {
  const server = createServer((socket) => socket.destroy());
  const port = await listen(server, HOST, wanted);
  await once(server.close(), 'close');
  return port;
}
