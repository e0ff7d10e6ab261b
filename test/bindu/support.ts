import { setTimeout as sleep } from 'node:timers/promises';
import type { TestContext } from 'vitest';
import { connectAgent } from '../../main/a2a/client/agent-client.ts';
import type { ServeOptions } from '../../main/host/serve.ts';
import type { Runner } from '../../main/tasks/runner.ts';
import { textOf } from '../../main/tasks/task.ts';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import { descendantsOf } from '../support/processes.ts';
import { findProgram, need } from '../support/programs.ts';

export const CORES = ['builtin', 'bindu'] as const;
export type CoreName = (typeof CORES)[number];

export function needBindu(context: TestContext) {
  const found = process.env.SKEP_BINDU ?? findProgram('bindu');
  return need(context, found, 'Put python3.14 on PATH, or name a bindu in SKEP_BINDU.');
}

/** The Python cores under a process. */
export function coresUnder(pid: number) {
  return descendantsOf(pid).filter(({ command }) => command.includes(' serve --grpc '));
}

/** Echoes all that it can see, unless the last message tells it to fail, ask or wait. */
const scripted: Runner = {
  async run({ messages, earlier }, { signal }) {
    const texts = [...(await earlier()), ...messages].map(({ parts }) => textOf(parts));
    const [command, seconds] = texts.at(-1)!.split(' ');
    // Braces in an error are what crashes the Python core's logger.
    if (command === 'fail') throw new Error('The model said {no}.');
    if (command === 'ask') return { state: 'input-required', prompt: 'Which one?' };
    if (command === 'wait') await sleep(Number(seconds) * 1000, undefined, { signal });
    return { state: 'completed', parts: [{ kind: 'text', text: texts.join('|') }] };
  },
};

export async function startAgentOn(
  core: CoreName,
  context: TestContext,
  options: Partial<ServeOptions> = {},
) {
  if (core === 'bindu') needBindu(context);
  const served = await startHost({
    folders: [ECHO_SKILL],
    prepare: async (host) => void host.features.push(() => ({ runner: scripted })),
    ...options,
    overrides: { core, ...options.overrides },
  });
  const { host, agent, address, api } = served;
  const credentials = { ...(await host.access.ownerCredentials()), tokenUrl: `${address.url}/oauth2/token` };
  const client = await connectAgent(agent.url!, { credentials });
  return {
    ...served,
    client,
    ask: (text: string, more = {}) => client.ask({ parts: [{ kind: 'text', text }], ...more }),
    /** The states in the host's own task log, oldest first. */
    logged: async () => (await api.tasks.list.query({})).tasks.map(({ state }) => state).reverse(),
  };
}

export function resultOf(task: { artifacts?: { parts: Parameters<typeof textOf>[0] }[] }) {
  return textOf(task.artifacts?.[0]?.parts ?? []);
}
